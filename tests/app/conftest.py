import pytest


@pytest.fixture(autouse=True)
def without_figures(monkeypatch):
    """Drawing takes seconds, so only the tests of figures do it."""
    monkeypatch.setenv("SCALELAB_PYTHON", "false")
