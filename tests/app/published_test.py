"""What results/ and the README show is what the published records give."""

import csv
import re
from pathlib import Path

import pytest
from program import csv_rows, scalelab

ROOT = Path(__file__).parents[2]
STUDY = ROOT / "results/h100"


def numbers_where_possible(row):
    return {name: float(cell) if re.fullmatch(r"-?\d[\d.e+-]*", cell) else cell for name, cell in row.items()}


def test_the_published_table_follows_from_the_records():
    with (STUDY / "report/report.csv").open(newline="") as file:
        published = list(csv.DictReader(file))
    assert {row["status"] for row in published} == {"ok"}
    for row, fresh in zip(published, csv_rows(STUDY), strict=True):
        fresh = {name: fresh[name] for name in row}
        assert numbers_where_possible(row) == pytest.approx(numbers_where_possible(fresh))


def test_the_readmes_block_is_one_of_the_report():
    block = re.findall(r"^      ((?:CPU, |1 x H100).*)$", (ROOT / "README.md").read_text(), re.MULTILINE)
    report = re.sub(r"\[.*?\]", "", scalelab("report", STUDY).stdout)
    assert len(block) > 1
    assert " ".join(" ".join(block).split()) in " ".join(report.split())
