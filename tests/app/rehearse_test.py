"""scalelab rehearse, with CPU ranks."""

import csv
import io
import json
import statistics

import numpy as np
import pytest
from program import csv_rows, record_of, records_in, scalelab, this_node

SIZES = {
    "matmul": 96,
    "matvec": 200,
    "nbody": 300,
    "nbody-tree": 2000,
    "nbody-lj": 4000,
    "search": 2000,
    "search-keys": 20000,
}
NBODY = ["nbody", "--size", 300, "--samples", 3, "--steps", 1]


def machine_file(folder, name="quad", cores=4, between="1 GB/s", extra=""):
    path = folder / f"{name}.toml"
    path.write_text(f"""
        [cpu]
        cores_per_node = {cores}
        peaks = {{ f64 = "10 Gflop/s", f32 = "20 Gflop/s" }}
        bandwidth = "20 GB/s"
        inside_node = {{ latency = "1 us", bandwidth = "5 GB/s" }}
        {f'between_nodes = {{ latency = "2 us", bandwidth = "{between}" }}' if between else ""}
        {extra}
    """)
    return path


def rehearse(folder, *arguments, machine=None, out="out", **how):
    return scalelab(
        "rehearse", *arguments, "--machine", machine or machine_file(folder), "--out", folder / out, **how
    )


def step_seconds(record):
    return statistics.median(record["seconds"]) / record["steps"]


@pytest.fixture(scope="module")
def rehearsed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("rehearsed")
    done = rehearse(folder, *NBODY, "--ranks", "1,2,8")
    scalelab("sweep", *NBODY, "--ranks", "1,2", "--oversubscribe", "--out", folder / "run")
    return folder, done


@pytest.mark.parametrize("workload", SIZES)
def test_it_runs_the_program_that_mpi_runs(workload, tmp_path):
    options = [
        workload,
        "--size",
        SIZES[workload],
        "--samples",
        2,
        "--steps",
        12 if workload == "nbody-lj" else 2,
    ]
    real = record_of(*options, "--threads", 1, "--output", tmp_path / "real.npy", ranks=6)
    rehearse(tmp_path, *options, "--ranks", 6, "--output", tmp_path / "rehearsed.npy")
    (record,) = records_in(tmp_path / "out")
    assert record["check"]["passed"] and (record["ranks"], record["nodes"]) == (6, 2)
    assert np.allclose(np.load(tmp_path / "real.npy"), np.load(tmp_path / "rehearsed.npy"), rtol=1e-9)
    for ours, theirs in zip(record["per_rank"], real["per_rank"], strict=True):
        assert (ours["bytes_sent"], ours["messages_sent"]) == (theirs["bytes_sent"], theirs["messages_sent"])
        assert ours.get("phase_seconds", {}).keys() == theirs.get("phase_seconds", {}).keys()
        assert min(ours["wait_seconds"]) > 0


def test_a_step_takes_as_long_as_its_bytes_need_on_a_slow_link(tmp_path):
    machine = machine_file(tmp_path, cores=1, between="0.1 MB/s")
    rehearse(tmp_path, "matmul", "--size", 256, "--samples", 3, "--ranks", 2, machine=machine)
    (record,) = records_in(tmp_path / "out")
    # Each rank broadcasts its half of one factor.
    on_the_wire = 256 * 256 * 8 / 1e5
    assert on_the_wire <= step_seconds(record) < 1.5 * on_the_wire


def test_every_table_and_figure_says_that_it_is_rehearsed(rehearsed):
    folder, done = rehearsed
    assert "3 rehearsed" in done.stderr and "Rehearsed, not measured" in done.stdout
    assert "with no curve" in done.stdout and "most measured" not in done.stdout
    rows = csv_rows(folder / "out")
    assert [(row["count"], row["origin"], row["interval"]) for row in rows] == [
        (count, "rehearsed", "rehearsed range") for count in "128"
    ]
    assert all(
        float(row["low"]) < float(row["value"]) < float(row["high"]) and row["load_balance"] for row in rows
    )

    both = folder / "both"
    scalelab("report", folder / "out", folder / "run", "--out", both)
    assert {
        (row["origin"], "rehearsed" in row["series"]) for row in csv_rows(folder / "out", folder / "run")
    } == {("rehearsed", True), ("measured", False)}
    figures = json.loads((both / "figures.json").read_text())
    marks = [
        mark
        for figure in figures
        for mark in figure.get("lines", []) + figure.get("bars", [])
        if "origin" in mark
    ]
    assert {(mark["origin"], "rehearsed" in mark["label"]) for mark in marks} == {
        ("rehearsed", True),
        ("measured", False),
    }
    assert "are not measurements. They stand for the machine" in (both / "index.html").read_text()
    assert all("rehearsed" in path.read_text().lower() for path in (folder / "out/report").rglob("*.tex"))
    assert {row["origin"] for row in csv_rows(folder / "out/report/report.csv")} == {"rehearsed"}
    assert "The rehearsed value is" in scalelab("predict", folder / "out").stdout


def test_its_records_do_not_pass_for_measurements(rehearsed):
    folder, _ = rehearsed
    assert {record["schema"] for record in records_in(folder / "out")} == {2}
    assert {record["schema"] for record in records_in(folder / "run")} == {1}
    assert (
        "None of your records"
        in scalelab("predict", "nbody", "--machine", folder / "quad.toml", "--from", folder / "out").stdout
    )
    assert (
        "holds rehearsals"
        in scalelab("sweep", *NBODY, "--ranks", 1, "--out", folder / "out", status=2).stderr
    )
    assert "holds measurements" in rehearse(folder, *NBODY, "--ranks", 1, out="run", status=2).stderr


@pytest.mark.parametrize("order", [1, -1])
def test_compare_gives_its_errors(rehearsed, order):
    folder, _ = rehearsed
    folders = [folder / "run", folder / "out"][::order]
    assert "Errors of the rehearsal" in scalelab("compare", *folders).stdout
    row = next(csv.DictReader(io.StringIO(scalelab("compare", *folders, "--format", "csv").stdout)))
    measured, ours = (step_seconds(records_in(folder / name)[0]) for name in ("run", "out"))
    assert float(row["error"]) == pytest.approx(ours / measured - 1)


def test_it_resumes_and_another_machine_starts_afresh(tmp_path):
    study = tmp_path / "study.toml"
    study.write_text('workload = "matvec"\nsize = 100\nsamples = 2\nnodes = [1, 2]\n')
    rehearse(tmp_path, study)
    assert [record["ranks"] for record in records_in(tmp_path / "out")] == [4, 8]
    assert (
        "0 rehearsed, 2 already done"
        in rehearse(tmp_path, study, machine=machine_file(tmp_path, extra="price_per_hour = 3")).stderr
    )
    assert (
        "0 already done" in rehearse(tmp_path, study, machine=machine_file(tmp_path, between="2 GB/s")).stderr
    )
    assert len(records_in(tmp_path / "out")) == 2


def test_what_cannot_fit_is_told_the_largest_size_that_can(tmp_path):
    message = rehearse(tmp_path, "matmul", "--size", 2e6, "--ranks", 4, status=2).stderr
    assert not (tmp_path / "out").exists()
    largest = int(message.split("fits with size up to ")[1].split()[0].replace(",", ""))
    for factor, fits in ((0.95, True), (1.15, False)):
        plan = rehearse(tmp_path, "matmul", "--size", int(factor * largest), "--ranks", 4, "--dry-run").stdout
        assert ("skipped" not in plan) == fits


@pytest.mark.parametrize(
    ("options", "why"),
    [
        (["--ranks", 8], "needs the link cpu.between_nodes"),
        (["--ranks", 1000], "at most 512 ranks"),
        (["--ranks", 2, "--device", "gpu"], "has no [gpu] table"),
        (["--ranks", 2, "--json", "record.json"], "does not take json"),
    ],
)
def test_what_cannot_be_rehearsed_is_refused(tmp_path, options, why):
    assert (
        why
        in rehearse(
            tmp_path, *NBODY, *options, machine=machine_file(tmp_path, between=""), status=2, cwd=tmp_path
        ).stderr
    )


@pytest.mark.skipif(this_node()[0] < 2, reason="needs two cores")
def test_a_case_that_is_too_wide_for_the_machine_names_the_machine(tmp_path):
    machine = machine_file(tmp_path, name="narrow", cores=1)
    message = rehearse(tmp_path, *NBODY, "--ranks", 1, "--threads", 2, machine=machine, status=2).stderr
    assert "on narrow, it needs 2 cores, and has 1" in message


def test_work_is_scaled_to_another_processor_by_the_probe(tmp_path):
    other = machine_file(tmp_path, extra='model = "Slow 1"')
    assert (
        "a probe of this node"
        in rehearse(tmp_path, *NBODY, "--ranks", 1, "--no-probe", machine=other, status=2).stderr
    )

    # This node is said to be some thousand times as fast.
    model = record_of(*NBODY)["hardware"]["cpu_model"]
    (tmp_path / "out").mkdir()
    (tmp_path / "out/machine.toml").write_text(
        f'source = "measured"\n[cpu]\nmodel = "{model}"\ncores_per_node = 1\n'
        'peaks = { f64 = "10 Tflop/s" }\nbandwidth = "20 TB/s"\n'
    )
    done = rehearse(tmp_path, *NBODY, "--ranks", 1, machine=other)
    assert f"scaled from {model} to Slow 1" in done.stdout and "on Slow 1" in done.stdout
    rehearse(tmp_path, *NBODY, "--ranks", 1, out="plain")
    assert step_seconds(records_in(tmp_path / "out")[0]) > 100 * step_seconds(
        records_in(tmp_path / "plain")[0]
    )
