"""report --paper: the figures, tables and numbers of a paper, from one file."""

import json
import re
import shutil
import struct
import subprocess
import sys
from pathlib import Path

import pytest
from program import scalelab

STUDY = Path(__file__).parents[2] / "results/h100"
TIMES = "series,nodes,seconds\nA,1,80\nA,2,50\nA,4,40\nB_%,1,8\nB_%,2,4\nB_%,4,2.5\n"
FIGURE = "[[figure]]\nname = 'f'\nshow = 'efficiency'\n"
TABLE = "[[table]]\nname = 't'\n"


@pytest.fixture
def paper(tmp_path):
    (tmp_path / "t.csv").write_text(TIMES)

    def write(keys, *options, source="t.csv", status=0):
        (tmp_path / "paper.toml").write_text(keys)
        arguments = "report", source, "--paper", "paper.toml", "--out", "figures", *options
        return scalelab(*arguments, cwd=tmp_path, env={"SCALELAB_PYTHON": sys.executable}, status=status)

    write.out = tmp_path / "figures"
    write.text = lambda name: " ".join((write.out / name).read_text().split())
    write.files = lambda: sorted(path.name for path in write.out.glob("[!.]*"))
    write.inches = lambda name: struct.unpack(">I", (write.out / name).read_bytes()[16:20])[0] / 300
    return write


def test_it_writes_just_what_is_asked_for_with_captions(paper):
    paper(FIGURE + "curves = ['a']\nlabels = { A = 'SUMMA' }\ncaption = 'Mine.'\n" + TABLE + "curves = 'B*'")
    assert paper.files() == ["f.pdf", "f.png", "f.svg", "f.tex", "numbers.tex", "t.tex"]
    caption = paper.text("f.tex")
    assert (
        "\\caption{Mine. Efficiency of SUMMA, in strong scaling. The baseline is 1 node: 80.00 s." in caption
    )
    assert "Quoted from t.csv, and not measured here: SUMMA" in caption and "\\label{fig:f}" in caption
    assert "SUMMA (quoted)" in paper.text("f.svg") and "B_%" not in paper.text("f.svg")
    assert "4 & 2.500 & 3.20 & 80.0\\%" in paper.text("t.tex") and "\\label{tab:t}" in paper.text("t.tex")


def test_a_rerun_updates_the_numbers_and_draws_only_what_changed(paper, tmp_path):
    keys = FIGURE + "curves = 'A'\n" + FIGURE.replace("'f'", "'g'") + "curves = 'B*'\n"
    assert "Drawing 2 figures .." in paper(keys).stderr
    assert "{a/4/efficiency}{50.0\\%}" in paper.text("numbers.tex")
    assert "{b/limit/count}{4}" in paper.text("numbers.tex")
    assert "Drawing" not in paper(keys).stderr
    (tmp_path / "t.csv").write_text(TIMES.replace("A,4,40", "A,4,25"))
    assert "Drawing 1 figure ." in paper(keys).stderr
    assert "{a/4/efficiency}{80.0\\%}" in paper.text("numbers.tex")
    (paper.out / "g.png").unlink()
    assert "Drawing 1 figure ." in paper(keys).stderr
    (paper.out / "g.tex").write_text("edited")
    paper(TABLE)
    assert paper.files() == ["g.1.tex", "numbers.tex", "t.tex"]


@pytest.mark.parametrize(
    ("style", "width", "inches", "environment"),
    [
        ("'ieee'", "column", 3.5, "figure"),
        ("'ACM'", "page", 7, "figure*"),
        ("['ieee', 'own.mplstyle']", "column", 3, "figure"),
        ("'own.mplstyle'", "12.7 cm", 5, "figure*"),
    ],
)
def test_width_and_colours_come_from_the_style(paper, tmp_path, style, width, inches, environment):
    own = "figure.figsize: 3, 2\naxes.prop_cycle: cycler(color=['123456'])\ntext.usetex: True\n"
    (tmp_path / "own.mplstyle").write_text("\ufeff" + own + "savefig.bbox: tight\n", encoding="utf-8")
    paper(f"style = {style}\n{FIGURE}width = '{width}'")
    assert paper.inches("f.png") == pytest.approx(inches, abs=0.01)
    assert f"\\begin{{{environment}}}" in paper.text("f.tex")
    assert ("#123456" in paper.text("f.svg")) == ("own" in style)


def test_a_faulty_style_is_named(paper, tmp_path):
    (tmp_path / "own.mplstyle").write_text("font.size: large-ish\n")
    assert "font.size" in paper(FIGURE, "--style", "own.mplstyle", status=2).stderr
    (tmp_path / "own.mplstyle").write_text("font.sise: 9\n")
    assert "font.sise" in paper(FIGURE, "--style", "own.mplstyle").stderr


@pytest.mark.parametrize(
    ("keys", "why"),
    [
        ("", "from 1 to 200"),
        ("style = 'nature'\n" + FIGURE, "line 1: the style 'nature' is none of ieee, acm, slides"),
        (FIGURE + "curves = ['C']", "line 4: there is no series 'C'"),
        (FIGURE + "curves = ['C*']", "there is no series 'C*'"),
        (FIGURE + "labels = { C = 'x' }", "there is no series 'C'"),
        (FIGURE + "labels = { '*' = 'x' }", "both be called 'x'"),
        (FIGURE + "titel = 'x'", "did you mean 'title'"),
        (FIGURE + "width = 5", "a length from 2 to 20 in"),
        (FIGURE.replace("'f'", "'../f'"), "cannot name a file"),
        (FIGURE + TABLE.replace("'t'", "'F'"), "is taken"),
        (FIGURE.replace("efficiency", "energy"), "needs a measured power"),
        (FIGURE.replace("efficiency", "rate"), "needs a rate"),
        (TABLE + "columns = ['count', 'speed']", "there is no column 'speed'"),
        (TABLE + "columns = ['count', 'watts']", "no point of 't' has a value for watts"),
        (TABLE + "show = 'budget'", "needs --plan"),
    ],
)
def test_what_cannot_be_shown_is_refused_before_anything_is_written(paper, keys, why):
    assert why in paper(keys, status=2).stderr
    assert not paper.out.exists()


@pytest.mark.parametrize(
    ("keys", "why"),
    [
        (FIGURE + "curves = ['matmul small', 'matvec/gpu']", "would not show 'matvec/gpu'"),
        (
            TABLE + "curves = ['matmul/gpu', 'nbody/gpu']\ncolumns = ['rate']",
            "would mix flop/s with interactions/s",
        ),
        (TABLE + "columns = ['value', 'count', 'interval']", "must come right after value"),
    ],
)
def test_no_curve_is_dropped_and_no_column_mixed(paper, keys, why):
    assert why in paper(keys, source=STUDY, status=2).stderr


def test_it_replaces_no_file_of_the_users(paper):
    paper.out.mkdir()
    (paper.out / "t.tex").write_text("mine")
    assert "scalelab did not write it" in paper(TABLE, status=2).stderr
    assert paper.files() == ["t.tex"] and paper.text("t.tex") == "mine"


def test_predictions_are_marked_wherever_they_appear(paper):
    keys = FIGURE + "curves = 'A'\n" + TABLE + "curves = 'A'\ncolumns = ['count', 'value', 'interval']"
    paper(keys, "--predict", "8")
    assert all("predicted, not measured" in paper.text(name) for name in ("f.svg", "f.tex"))
    assert re.search(r" 8 & [^\\]* & predicted \\\\", paper.text("t.tex"))
    assert "{a/8 predicted/value}" in paper.text("numbers.tex") and "{a/8/" not in paper.text("numbers.tex")


def test_without_matplotlib_the_folder_stays_as_it_was(paper, tmp_path):
    paper(FIGURE)
    before = {name: (paper.out / name).read_bytes() for name in paper.files()}
    (tmp_path / "t.csv").write_text(TIMES.replace("A,4,40", "A,4,25"))
    done = scalelab("report", "t.csv", "--paper", "paper.toml", "--out", "figures", cwd=tmp_path, status=2)
    assert "need matplotlib" in done.stderr
    assert {name: (paper.out / name).read_bytes() for name in paper.files()} == before


def test_bars_show_their_labels_and_say_why_the_energy_is_higher(paper):
    keys = "labels = { 'matmul/gpu' = 'cuBLAS' }\ncurves = 'matmul/*'\nshow = ['bars', 'energy']"
    paper("[[figure]]\nname = 'f'\n" + keys, source=STUDY)
    assert "H100 (cuBLAS)" in paper.text("f.svg") and "10\\% longer on 1 x H100" in paper.text("f.tex")


def test_advice_stays_out_of_print(paper, tmp_path):
    record = json.loads(next(STUDY.glob("records/matmul-small-1x1-1-*")).read_text())
    record["warnings"] = [{"code": "noisy", "message": "the median is known only to 9%; use an idle machine"}]
    source = tmp_path / "noisy.json"
    source.write_text(json.dumps(record))
    assert "idle machine" in scalelab("report", source).stdout
    paper(TABLE, source=source)
    for printed in (paper.text("t.tex"), scalelab("report", source, "--format", "latex").stdout):
        assert "is known only to" in printed and "idle machine" not in printed


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_paper_compiles_and_a_number_that_is_gone_stops_it(paper, tmp_path):
    figure = "[[figure]]\nname = 'two_panels'\nshow = ['speedup', 'time']\ntitle = '$5 & \\x{ 中'\n"
    paper(figure + "caption = '100% \\oops #1'\n" + TABLE + "title = '_^~o\u0308'")
    assert '\\"{o}' in paper.text("t.tex")

    def compiles(number):
        body = f"\\input{{figures/two_panels}}\\input{{figures/t}}\\typeout{{[\\scalelab{number}]}}"
        head = "\\documentclass{article}\\usepackage{booktabs,graphicx}\\input{figures/numbers}"
        (tmp_path / "main.tex").write_text(
            f"{head}\\begin{{document}}{body}\\scalelab{number}\\end{{document}}"
        )
        command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "main.tex"]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, errors="replace")

    done = compiles("{b}{4}{speedup}")
    assert done.returncode == 0 and "[3.20]" in done.stdout, done.stdout[-2000:]
    assert compiles("{b}{8}{speedup}").returncode != 0
