"""No command changes, replaces or loses a file of the user's."""

import os
import shutil
from pathlib import Path

import pytest
from faults import TOOK, shell
from program import QUICK, csv_rows, records_in, scalelab, script

TABLE = "nodes,seconds\n1,100\n2,52\n4,28\n"


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def test_a_launch_changes_no_original_however_it_lies_in_the_workdir(tmp_path):
    work, elsewhere = tmp_path / "work", tmp_path / "elsewhere"
    names = ["program", ".hidden/state", "scratch/out", "linked", "z/deep/last", "beside"]
    for folder in (elsewhere, work / ".hidden", work / "many", work / "z/deep"):
        folder.mkdir(parents=True)
    (work / "scratch").symlink_to(elsewhere)
    (work / "linked").symlink_to(elsewhere / "target")
    (work / "dangling").symlink_to(elsewhere / "absent")
    (work / "z/loop").symlink_to("..")
    for name in [*names, *(f"many/{number}" for number in range(2100))]:
        (work / name).write_text("mine")
    (work / "program").chmod(0o755)
    check = f"for f in {' '.join(names)} z/loop/beside; do grep -q mine $f || exit 1; done"
    spoil = f'for f in {" ".join(names)} dangling z/loop/new "$(dirname "$0")/beside"; do echo x > $f; done'
    script(work / "solver", f"{check}; {spoil}; echo took 1")
    (tmp_path / "s.toml").write_text(f'command = ["./solver"]\nworkdir = "work"\nlaunches = 2\n{TOOK}')
    before = contents(work), contents(elsewhere)
    scalelab("sweep", tmp_path / "s.toml", "--out", tmp_path / "out")
    assert (contents(work), contents(elsewhere)) == before
    assert [record["status"] for record in records_in(tmp_path / "out")] == ["ok", "ok"]


def test_a_workdir_past_the_limit_is_refused_until_the_user_links_it(make_study, tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "data/mesh").touch()
    os.truncate(tmp_path / "data/mesh", 3 * 10**9)
    keys = shell("test -L data -a -e data/mesh && echo took 1") + TOOK
    study = make_study(keys)
    assert 'link = ["data"]' in study.sweep(status=2).stderr and not study.out.exists()
    study.file.write_text(keys + 'link = ["d*/"]')
    study.sweep()
    assert (tmp_path / "data/mesh").stat().st_size == 3 * 10**9


@pytest.mark.parametrize(("link", "name"), [("data", "data/in"), ("data/in", "data/in"), ("", "{}/data/in")])
def test_a_launch_that_rewrites_an_original_it_read_has_no_speedup(make_study, tmp_path, link, name):
    (tmp_path / "data").mkdir()
    (tmp_path / "data/in").write_text("1")
    keys = f"threads = [1, 2]\n{TOOK}" + (f'link = ["{link}"]\n' if link else "")
    path = name.format(tmp_path)
    study = make_study(keys + shell(f"echo took $(cat {path}); echo 9 > {path}"))
    assert "mixed-inputs" in study.sweep("--no-probe").stdout
    assert [row["speedup"] for row in csv_rows(study.out)] == ["", ""]
    # What is written first is output.
    study.file.write_text(keys + shell(f"echo 9 > {path}; echo took $(cat {path})"))
    assert "mixed-inputs" not in study.sweep("--no-probe").stdout


def test_an_edit_in_a_linked_folder_is_measured_afresh(make_study, tmp_path):
    (tmp_path / "data[1]").mkdir()
    mesh = tmp_path / "data[1]/mesh"
    mesh.write_text("20")
    study = make_study(shell("test -L d* && echo took $(cat d*/m*)") + TOOK + 'link = ["data[1]"]')
    study.sweep()
    mesh.write_text("10")
    study.sweep()
    assert [record["seconds"] for record in records_in(study.out)] == [[10]]


def test_a_linked_program_finds_files_by_where_it_lies(tmp_path):
    (tmp_path / "work").mkdir()
    (tmp_path / "beside").write_text("3")
    script(tmp_path / "work/solver", 'cd "$(dirname "$0")"; echo took $(cat ../beside)')
    (tmp_path / "work/s.toml").write_text(f'command = ["./solver"]\nlink = ["solver"]\n{TOOK}')
    scalelab("sweep", tmp_path / "work/s.toml", "--out", tmp_path / "out")
    assert [record["seconds"] for record in records_in(tmp_path / "out")] == [[3]]


@pytest.mark.parametrize("name", ["report.tex", "index.html", "figures.json", "speedup-strong-nodes.pdf"])
def test_a_report_replaces_no_file_that_it_did_not_write(tmp_path, name):
    (tmp_path / "t.csv").write_text(TABLE)
    (tmp_path / name).write_text("mine")
    (tmp_path / "extrap-2.txt").write_text("mine too")
    before = contents(tmp_path)
    assert name in scalelab("report", "t.csv", "--out", ".", cwd=tmp_path, status=2).stderr
    assert contents(tmp_path) == before
    (tmp_path / name).unlink()
    for _ in range(2):
        scalelab("report", "t.csv", "--out", ".", cwd=tmp_path)
    assert (tmp_path / "extrap-2.txt").read_text() == "mine too" and not list(tmp_path.glob("*.1.*"))


@pytest.mark.parametrize("has_list", [True, False], ids=["this version's", "the first release's"])
def test_an_earlier_report_is_refreshed_and_an_edit_to_it_kept(tmp_path, has_list):
    table, out = tmp_path / "t.csv", tmp_path / "out"
    table.write_text(TABLE)
    scalelab("report", table, "--out", out)
    if not has_list:
        (out / ".scalelab-report").unlink()
    edited = (out / "report.tex").read_text() + "% mine"
    (out / "report.tex").write_text(edited)
    os.utime(out / "report.tex", (2e9, 2e9))
    table.write_text(TABLE.replace("28", "31"))
    assert "kept as report.1.tex" in scalelab("report", table, "--out", out).stderr
    assert (out / "report.1.tex").read_text() == edited and len(list(out.glob("*.1.*"))) == 1
    assert all("31.00" in (out / name).read_text() for name in ("report.tex", "report.txt", "index.html"))


def test_a_report_does_not_replace_its_own_input(tmp_path):
    (tmp_path / "t.csv").write_text(TABLE)
    scalelab("report", "t.csv", "--out", "out", cwd=tmp_path)
    (tmp_path / "alias.csv").symlink_to("out/report.csv")
    before = contents(tmp_path)
    errors = scalelab("report", "alias.csv", "--out", "out", cwd=tmp_path, status=2).stderr
    assert "would overwrite the input" in errors and contents(tmp_path) == before


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("run nbody --input bodies --json hard", "would overwrite the input"),
        ("run nbody --output new --json here/new", "name the same file"),
        ("run nbody --json notes", "no record of scalelab's"),
        ("run nbody --output notes", "no .npy file"),
        ("sweep nbody --input bodies --json here/hard --ranks 1 --out o", "would overwrite the input"),
        ("sweep nbody --output new --json here/new --ranks 1 --out o", "name the same file"),
        ("sweep nbody --json machine.toml --ranks 1 --out .", "the study folder needs that place"),
        ("sweep own.toml --out o", "would overwrite the study file"),
        ("submit own.toml --site site --dry-run", "would overwrite the study file"),
        ("sweep nbody --ranks 1 --out .", "study.toml would be replaced"),
        ("probe --site site --out here/site", "would overwrite the site file"),
        ("probe --out notes", "no machine file"),
    ],
)
def test_no_output_is_an_input_another_output_or_the_users(tmp_path, words, message):
    (tmp_path / "bodies").write_text("1 0 0 0 0 0 0\n1 1 0 0 0 1 0\n")
    (tmp_path / "hard").hardlink_to(tmp_path / "bodies")
    (tmp_path / "here").symlink_to(".")
    for name, text in {"notes": "mine", "study.toml": "# mine", "site": "cores_per_node = 2"}.items():
        (tmp_path / name).write_text(text)
    (tmp_path / "own.toml").write_text('workload = "nbody"\njson = "own.toml"')
    before = contents(tmp_path)
    # Without Slurm on the path, a dry run asks no cluster.
    env = {"PATH": tmp_path} if words.startswith("submit") else {}
    assert message in scalelab(*words.split(), cwd=tmp_path, env=env, status=2).stderr
    assert contents(tmp_path) == before


def test_a_record_replaces_a_record_and_a_report_may_lie_among_them(tmp_path):
    for _ in range(2):
        scalelab("run", "matmul", *QUICK, "--json", tmp_path / "a.json")
        assert "left out" not in scalelab("report", tmp_path, "--out", tmp_path).stderr
    shutil.copy(tmp_path / "a.json", tmp_path / "a (1).json")
    assert [row["launches"] for row in csv_rows(tmp_path)] == ["1"]
