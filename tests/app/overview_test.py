"""What a report opens with, hardware side by side, and the choice of curves."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from program import csv_rows, scalelab, sweep_file

STUDY = Path(__file__).parents[2] / "results/h100"


def rows_under(title, text):
    body = text.split(f"{title}\n=", 1)[1].split("\n\n")[1]
    return [re.split(r"\s{2,}", line.strip()) for line in body.splitlines()]


@pytest.fixture
def node(tmp_path):
    """A step is 1 Tflop. A core does it in 8 s at 50 W, and a GPU in 0.1 s at 400 W."""
    folder = tmp_path / "node"
    folder.mkdir()
    runs = [
        ("cpu", 1, 8, 50),
        ("cpu", 4, 2, 100),
        ("gpu", 1, 0.1, 400),
        ("gpu", 2, 0.0625, 800),
        ("gpu", 4, 0.05, 1600),
    ]
    for device, ranks, seconds, watts in runs:
        record = {
            "schema": 1, "workload": "matmul", "status": "ok", "device": device, "precision": "f64",
            "size": 100, "steps": 2, "ranks": ranks, "threads": 1, "nodes": 1,
            "gpus": ranks * (device == "gpu"),
            "seconds": [2 * seconds], "work": 1e12, "rate": {"value": 1e12 / seconds, "unit": "flop/s"},
            "energy": {"watts": {device: watts}, "window_seconds": 2, "seconds_per_step": seconds},
            "hardware": {"cpu_model": "C", "cores_per_node": 4, "gpu_model": "G", "gpus_per_node": 4},
        }  # fmt: skip
        (folder / f"{device}{ranks}.json").write_text(json.dumps(record))
    return folder


def test_the_summary_has_the_best_of_each_kind_and_where_scaling_ends(node):
    assert rows_under("Summary", scalelab("report", node, "--format", "summary").stdout) == [
        ["Problem", "Unit", "Best CPU", "One GPU", "Several GPUs", "Strong up to"],
        ["matmul 100", "Gflop/s", "500.0 on 4 cores", "10,000 (20.0x)", "20,000 on 4 GPUs (40.0x)",
         "4+ cores, 100%; 2 GPUs, 80%"],
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("options", "work", "factor"), [([], "1 Pflop", 1), (["--amount", "2e15 flop"], "2 Pflop", 2)]
)
def test_a_quoted_row_is_charged_for_the_same_work(node, tmp_path, options, work, factor):
    (tmp_path / "fpga.csv").write_text("series,problem,GFLOPS,watts,price\nFPGA,matmul/gpu,200,20,0.36\n")
    text = scalelab("report", node, tmp_path / "fpga.csv", "--price", "core=0.09,gpu=3.6", *options).stdout
    heading, *rows = rows_under("Side by side: matmul, size 100, f64", text)
    columns = dict(zip(heading, zip(*rows, strict=True), strict=True))

    def numbers(name):
        return [float(cell.replace(",", "").rstrip("x")) for cell in columns[name]]

    assert columns["Hardware"] == ("CPU, 4 cores", "1 x G", "4 x G", "FPGA (quoted)")
    assert numbers("Gflop/s per W") == [5, 25, 12.5, 10]
    assert numbers(f"Energy for {work} (kJ)") == [factor * energy for energy in (200, 40, 80, 100)]
    assert numbers("Work per joule") == [1, 5, 2.5, 2]
    assert numbers(f"Cost for {work}") == [factor * cost for cost in (0.2, 0.1, 0.2, 0.5)]
    assert numbers("Work for the money") == [1, 2, 1, 0.4]


def test_only_picks_curves_and_keeps_a_baseline_that_it_leaves_out(node):
    rows = csv_rows(node, "--only", "*/GPU", "--baseline", "matmul/cpu@4")
    assert [float(row["speedup"]) for row in rows] == pytest.approx([20, 32, 40])
    rows = csv_rows(STUDY, STUDY / "rehearsed", "--only", "matmul small, search* weak")
    assert {(row["series"].split(" (")[0], row["scaling"]) for row in rows} == {
        ("matmul small", "strong"),
        ("search", "weak"),
        ("search-keys", "weak"),
    }
    assert "there is no series 'fft*'" in scalelab("report", node, "--only", "fft*", status=2).stderr


def test_a_plan_takes_a_predicted_count_and_marks_it(tmp_path):
    (tmp_path / "t.csv").write_text(
        "nodes,ns/day\n" + "".join(f"{n},{24 / (0.1 + 1 / n)}\n" for n in (1, 2, 4, 8))
    )
    (tmp_path / "plan.csv").write_text("name,runs,amount,count\nsmall,1,10 ns,2\nlarge,1,10 ns,20\n")
    arguments = "report", tmp_path / "t.csv", "--plan", tmp_path / "plan.csv"
    assert "--predict" in scalelab(*arguments, status=2).stderr
    report = json.loads(scalelab(*arguments, "--predict", "20", "--format", "json").stdout)
    small, large = report["budget"]["lines"]
    assert (small["origin"], small["node_hours"]) == ("quoted", pytest.approx(12))
    assert (large["origin"], large["node_hours"]) == ("predicted", pytest.approx(30))
    assert large["node_hours_low"] < 30 < large["node_hours_high"]
    assert "Total, with predicted lines" in scalelab(*arguments, "--predict", "20").stdout


def test_a_predicted_line_is_charged_for_the_nodes_that_its_time_assumes(tmp_path):
    (tmp_path / "plan.csv").write_text("name,runs,amount,count\nlong,1,1e6 steps,8\n")
    arguments = (
        "report",
        STUDY,
        "--only",
        "nbody-lj/gpu",
        "--predict",
        "8",
        "--plan",
        tmp_path / "plan.csv",
    )
    (line,) = json.loads(scalelab(*arguments, "--format", "json").stdout)["budget"]["lines"]
    assert line["nodes"] == 1 and line["gpu_hours"] == pytest.approx(8 * line["hours_each"])
    assert "predicted for 8 GPUs in a node" in scalelab(*arguments, "--per-node", "gpu=4", status=2).stderr


def test_a_failure_shows_its_error_and_log_and_the_methods_no_placeholder(tmp_path):
    keys = "command = ['sh', '-c', '[ {threads} = 1 ] || (echo no mesh; false)']\n"
    keys += "launcher = 'none'\nthreads = [1, 2]"
    sweep_file(tmp_path, "name = 'My study'\n" + keys, "--oversubscribe", status=1)
    page = (tmp_path / "out/report/index.html").read_text()
    assert "<h1>My study</h1>" in page and re.findall("<h2>(.*)</h2>", page)[0] == "Summary"
    (log,) = set(re.findall(r"the output ends: no mesh \(the log is (\S+)", page))
    assert "no mesh" in (tmp_path / "out" / log).read_text()
    methods = json.loads((tmp_path / "out/report/report.json").read_text())["methods"]
    assert "[ 1 = 1 ]" in methods and "{threads}" not in methods


def test_each_table_has_a_label_of_its_own():
    latex = scalelab("report", STUDY, STUDY / "rehearsed", "--format", "latex").stdout
    assert len(set(re.findall(r"\\label\{tab:[a-z0-9-]+\}", latex))) == latex.count("\\caption{") > 50


@pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not installed")
def test_the_page_fits_a_phone(tmp_path):
    scalelab("report", STUDY, STUDY / "rehearsed", "--price", "core=1,gpu=9", "--out", tmp_path)
    page = (tmp_path / "index.html").read_text().replace("<details>", "<details open>")
    quoted = page.replace("&", "&amp;").replace('"', "&quot;")
    measure = "document.title = this.contentDocument.documentElement.scrollWidth"
    (tmp_path / "phone.html").write_text(
        f'<iframe width="360" onload="{measure}" srcdoc="{quoted}"></iframe>'
    )
    options = [
        "--headless",
        "--no-sandbox",
        "--disable-background-networking",
        "--hide-scrollbars",
        "--dump-dom",
    ]
    command = [
        "chromium",
        *options,
        f"--user-data-dir={tmp_path}/browser",
        (tmp_path / "phone.html").as_uri(),
    ]
    dom = subprocess.run(command, capture_output=True, text=True, timeout=120).stdout
    assert "<title>360</title>" in dom
