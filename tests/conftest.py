"""A skipped test shows as one: in the list that CTest prints last and, if all were, in the exit status."""

import os
from collections import Counter
from pathlib import Path

ALL_SKIPPED = 77
outcomes = Counter()


def note(report):
    outcomes[report.outcome] += report.skipped or report.when == "call"
    if report.skipped and "SCALELAB_SKIP_LIST" in os.environ:
        with Path(os.environ["SCALELAB_SKIP_LIST"]).open("a") as skips:
            skips.write(f"{report.nodeid}: {report.longrepr[2].removeprefix('Skipped: ')}\n")


def pytest_runtest_logreport(report):
    note(report)


def pytest_collectreport(report):
    note(report)


def pytest_sessionfinish(session):
    if outcomes["skipped"] and not outcomes["passed"] and not session.testsfailed:
        session.exitstatus = ALL_SKIPPED
