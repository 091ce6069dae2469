"""What results/ and the README show is what the published records give."""

import csv
import json
import re
import sys
from pathlib import Path

import pytest
from program import csv_rows, scalelab

ROOT = Path(__file__).parents[2]
STUDY = ROOT / "results/h100"
PARTS = STUDY, STUDY / "rehearsed", STUDY / "lammps"


def numbers_where_possible(row):
    return {name: float(cell) if re.fullmatch(r"-?\d[\d.e+-]*", cell) else cell for name, cell in row.items()}


def test_the_published_table_follows_from_the_records():
    with (STUDY / "report/report.csv").open(newline="") as file:
        published = list(csv.DictReader(file))
    assert {(row["status"], row["launches"]) for row in published} == {("ok", "3")}
    assert {row["warnings"] for row in published} <= {"", "fits-in-cache"}
    for row, fresh in zip(published, csv_rows(*PARTS), strict=True):
        fresh = {name: fresh[name] for name in row}
        assert numbers_where_possible(row) == pytest.approx(numbers_where_possible(fresh))


def block_rows(text):
    """The cells of the rows of the first block of search."""
    block = text[re.search(r"^ *search, 1,000,000 .* f32$", text, re.MULTILINE).end() :]
    lines = block[block.index("Hardware") :].split("\n\n")[0].splitlines()[1:]
    return [re.split(r"  +", line.strip()) for line in lines]


def test_the_readmes_block_is_one_of_the_report():
    report = block_rows(scalelab("report", *PARTS).stdout)
    assert len(report) == 7
    assert block_rows((ROOT / "README.md").read_text()) == [[*row[:4], row[5]] for row in report]


def test_the_published_figures_are_those_of_the_paper_file(tmp_path):
    paper = "--paper", STUDY / "paper.toml", "--out", tmp_path
    scalelab("report", *PARTS, *paper, env={"SCALELAB_PYTHON": sys.executable})
    assert {path.name for path in tmp_path.glob("*.svg")} == {path.name for path in STUDY.glob("figures/*")}
    assert "20,955" in (tmp_path / "search-bars.svg").read_text()
    # Seven names would each say that they are rehearsed, so the axis does.
    for name in ("strong-gpus.svg", "weak-gpus.svg"):
        picture = (tmp_path / name).read_text()
        assert "GPUs, rehearsed for h100" in picture and "(rehearsed" not in picture


def test_the_summary_goes_study_by_study_and_names_no_curve_without_a_rival():
    summary = scalelab("report", *PARTS, "--format", "summary").stdout
    assert summary.index("matvec 20,000") < summary.index("search 160,000") < summary.index("Lennard-Jones")
    assert "/gpu" not in summary


def test_a_rehearsal_pairs_up_with_the_measured_curve_of_a_swept_device(tmp_path):
    compared = json.loads(scalelab("compare", *PARTS[:2], "--format", "json").stdout)
    assert len(compared["cases"]) == 7
    (tmp_path / "plan.csv").write_text("name,series,runs,amount,count\nlong,nbody-lj/gpu,1,1e6 steps,8\n")
    report = scalelab("report", *PARTS, "--plan", tmp_path / "plan.csv", "--format", "json").stdout
    (line,) = json.loads(report)["budget"]["lines"]
    assert (line["origin"], line["hours_each"]) == ("rehearsed", pytest.approx(136.2 / 3600, rel=1e-3))


def test_rehearsals_for_two_machines_keep_a_row_each(tmp_path):
    for path in STUDY.glob("rehearsed/records/matmul-*"):
        record = json.loads(path.read_text())
        if record["case"]["scaling"] == "weak":
            for machine in ("first", "second"):
                record["rehearsal"] |= {"machine": machine, "digest": machine}
                (tmp_path / machine).mkdir(exist_ok=True)
                (tmp_path / machine / path.name).write_text(json.dumps(record))
    report = scalelab("report", STUDY, tmp_path / "first", tmp_path / "second").stdout
    assert "8 x H100 (rehearsed for first)" in report and "8 x H100 (rehearsed for second)" in report
