import json
import shutil
import sys

import pytest
from program import csv_rows, scalelab


@pytest.fixture
def records(tmp_path):
    """Records with only the keys that every record has."""
    folder = tmp_path / "records"
    folder.mkdir()
    for ranks, seconds in [(1, 8.0), (2, 5.0), (4, 2.5)]:
        record = {
            "schema": 1, "workload": "$n_{body$", "status": "ok", "device": "cpu", "precision": "f64",
            "size": 100, "steps": 10, "ranks": ranks, "threads": 1, "nodes": 1, "gpus": 0, "transport": "mpi",
            "seconds": [seconds], "work": 1e4, "rate": {"value": 1e5 / seconds, "unit": "interactions/s"},
            "check": {"passed": True, "error": 3e-15, "limit": 1e-12}, "results": {}, "warnings": [],
        }  # fmt: skip
        (folder / f"{ranks}.json").write_text(json.dumps(record))
    return folder


def test_every_format_gives_the_same_numbers(records):
    assert [float(row["speedup"]) for row in csv_rows(records)] == pytest.approx([1, 1.6, 3.2])
    curve = json.loads(scalelab("report", records, "--format", "json").stdout)["curves"][0]
    assert [point["efficiency"] for point in curve["points"]] == pytest.approx([1, 0.8, 0.8])
    assert curve["baseline"] == {"count": 1, "seconds": 0.8}
    for name in ("text", "markdown"):
        assert "3.20" in scalelab("report", records, "--format", name).stdout


def test_a_record_named_twice_counts_once(records):
    assert csv_rows(records, records / "2.json") == csv_rows(records)


def test_a_damaged_record_is_named_and_the_rest_reported(records):
    (records / "2.json").write_text('{"schema": 1, "work')
    done = scalelab("report", records)
    assert "2.json" in done.stderr and "3.20" in done.stdout
    assert "2.json" in scalelab("report", records / "2.json", status=2).stderr


def test_nothing_to_report_is_an_error(tmp_path):
    assert "no records" in scalelab("report", tmp_path, status=2).stderr
    assert "no file or folder" in scalelab("report", tmp_path / "absent", status=2).stderr


def test_figures_are_drawn_and_never_left_stale(records, tmp_path):
    out = tmp_path / "report"
    done = scalelab("report", records, "--out", out, env={"SCALELAB_PYTHON": sys.executable})
    for name in ("speedup-strong-cores", "efficiency-strong-cores"):
        assert f"{name}.pdf" in done.stderr
        assert (out / f"{name}.pdf").read_bytes().startswith(b"%PDF")
        assert (out / f"{name}.png").read_bytes().startswith(b"\x89PNG")

    done = scalelab("report", records, "--out", out, env={"SCALELAB_PYTHON": shutil.which("false")})
    assert "install matplotlib" in done.stderr
    assert "3.20" in (out / "report.md").read_text() and not list(out.glob("*.png"))
