"""Sweeps and ranks that are killed or stopped, and launches that meet."""

import json
import os
import random
import shutil
import signal
import subprocess
import sys
import time

import pytest
from faults import TOOK, shell
from program import csv_rows, records_in, scalelab, script, this_node, wait_until, warning_codes

SIGNALS = [signal.SIGKILL, signal.SIGTERM, signal.SIGINT]
ROUNDS = int(os.environ.get("SCALELAB_FAULT_ROUNDS", "1"))
DEVICES = [
    pytest.param("", id="mpi"),
    pytest.param(
        'device = "gpu"\nshare_gpu = true\n',
        id="nccl",
        marks=pytest.mark.skipif(this_node()[1] == 0, reason="needs a GPU"),
    ),
]
ENDLESS = 'workload = "nbody"\nsize = 256\nranks = 2\nsteps = 1\nsamples = 1e6\n'


def send(sweep, number):
    """Ctrl-C goes to the whole process group."""
    (os.killpg if number == signal.SIGINT else os.kill)(sweep.pid, number)
    sweep.wait()


def await_briskly(condition, sweep):
    deadline = time.monotonic() + 120
    while not condition() and sweep.poll() is None:
        assert time.monotonic() < deadline, "waited too long"
        time.sleep(0.001)


def interrupt_at(study, number, milestone, delay):
    """Returns whether the signal found the sweep alive."""
    before = study.record_bytes()
    sweep = study.start()
    await_briskly(lambda: milestone(sweep), sweep)
    time.sleep(delay)
    if sweep.poll() is None:
        send(sweep, number)
    assert sweep.returncode in (0, -number), sweep.said()
    assert number == signal.SIGKILL or not study.processes()
    after = study.record_bytes()
    assert before.items() <= after.items()
    assert all(json.loads(text)["status"] == "ok" for text in after.values())
    return sweep.returncode != 0


def assert_it_completes(study, cases):
    before = study.record_bytes()
    assert f"{cases - len(before)} measured, {len(before)} already done" in study.sweep().stderr
    assert before.items() <= study.record_bytes().items()
    assert (study.out / "report/report.csv").read_text() == scalelab(
        "report", study.out, "--format", "csv"
    ).stdout
    assert {row["status"] for row in csv_rows(study.out)} == {"ok"}
    wait_until(lambda: not study.processes())


@pytest.mark.parametrize("seed", range(ROUNDS))
@pytest.mark.parametrize("number", SIGNALS, ids=lambda number: number.name)
def test_a_sweep_of_mpi_launches_survives_signals_at_any_moment(make_study, number, seed):
    study = make_study('workload = "matmul"\nsize = 40\nsamples = 2\nranks = [1, 2]\nlaunches = 2')
    chance = random.Random(f"{number.name} {seed}")
    hits = [
        interrupt_at(study, number, lambda sweep: "[1/" in sweep.said(), delay)
        for delay in (chance.uniform(0, 0.01), chance.uniform(0, 0.2), chance.uniform(0.1, 0.6))
    ]
    assert any(hits)
    assert_it_completes(study, 4)


@pytest.mark.parametrize("seed", range(ROUNDS))
@pytest.mark.parametrize("number", SIGNALS, ids=lambda number: number.name)
def test_a_sweep_survives_signals_while_it_writes(make_study, number, seed):
    """Its launches are so short that much of its time goes to the folder, the records and the report."""
    study = make_study(shell("echo took {n}") + TOOK + f"params = {{ n = {list(range(1, 25))} }}")
    chance = random.Random(f"{number.name} {seed}")
    milestones = [lambda _: (study.out / "cases").exists()] * 3 + [lambda sweep: "[1/" in sweep.said()] * 12
    assert any([interrupt_at(study, number, milestone, chance.uniform(0, 0.03)) for milestone in milestones])
    assert_it_completes(study, 24)

    whole = {path.name: path.read_bytes() for path in study.out.glob("report/*")}
    for _ in range(5):
        shutil.rmtree(study.out / "report", ignore_errors=True)
        interrupt_at(study, number, lambda _: (study.out / "report").exists(), chance.uniform(0, 0.01))
        assert {
            path.name: path.read_bytes() for path in study.out.glob("report/[!.]*")
        }.items() <= whole.items()
    assert_it_completes(study, 24)
    assert [row["value"] for row in csv_rows(study.out)] == [str(n) for n in range(1, 25)]


@pytest.mark.parametrize("number", SIGNALS, ids=lambda number: number.name)
def test_a_signal_while_the_figures_are_drawn_ends_the_sweep_and_the_drawing(make_study, tmp_path, number):
    study = make_study(shell("echo took {n}") + TOOK + "problem = 'p'\nparams = { n = [1, 2] }")
    python = script(tmp_path / "python", f'[ "$1" = -c ] && exit; touch {tmp_path}/drawing; sleep 500')
    sweep = study.start(env={"SCALELAB_PYTHON": str(python)})
    wait_until((tmp_path / "drawing").exists)
    send(sweep, number)
    assert sweep.returncode == -number
    assert_it_completes(study, 2)


def test_after_a_sigkill_the_old_launch_is_gone_before_the_next_begins(make_study, tmp_path):
    """The first launch is slow to end, and has a child that has left its session and writes to the log."""
    first = f"""trap 'while [ ! -e {tmp_path}/go ]; do sleep 0.05; done; exit' TERM
        setsid sh -c 'echo $$ > {tmp_path}/daemon; while echo took 666; do sleep 0.01; done' & wait"""
    second = f"kill -0 $(cat {tmp_path}/daemon) || echo took 1"
    study = make_study(shell(f"if [ -e {tmp_path}/daemon ]; then {second}; else {first}; fi") + TOOK)
    sweep = study.start()
    wait_until(lambda: "took 666\ntook" in "".join(log.read_text() for log in study.out.glob("logs/*.log")))
    os.killpg(sweep.pid, signal.SIGKILL)
    sweep.wait()

    again = study.start()
    wait_until(lambda: "Waiting for the launch of a killed sweep" in again.said() or again.poll() is not None)
    (tmp_path / "go").touch()
    assert again.wait() == 0, again.said()
    assert [record["seconds"] for record in records_in(study.out)] == [[1]]
    assert not study.processes()


def reaches_sampling(study, sweep):
    def phases():
        try:
            return [note.read_text().split("\n")[2:3] for note in study.out.glob("logs/*/*.phase")]
        except OSError:
            return []

    wait_until(lambda: phases() == [["sampling"]] * 2 or sweep.poll() is not None)
    return sweep.poll() is None


@pytest.mark.parametrize("device", DEVICES)
def test_a_rank_that_is_killed_is_named_with_its_phase(make_study, device):
    study = make_study(ENDLESS + device)
    sweep = study.start()
    assert reaches_sampling(study, sweep), sweep.said()
    os.kill(study.rank(1), signal.SIGKILL)
    assert sweep.wait(120) == 1 and not study.processes()
    (record,) = records_in(study.out)
    assert record["status"] == "failed"
    assert record["reason"].startswith("rank 1 on ") and "died during sampling: Killed" in record["reason"]


@pytest.mark.parametrize("device", DEVICES)
def test_a_rank_that_is_stopped_is_named_and_ended_at_the_timeout(make_study, device):
    for timeout in (8 if device else 3, 20, 100):  # Longer where the ranks are slow to start.
        study = make_study(f"{ENDLESS}{device}timeout = {timeout}")
        start = time.monotonic()
        sweep = study.start()
        if reaches_sampling(study, sweep) and time.monotonic() - start < timeout - 1:
            break
        sweep.wait()
    os.kill(study.rank(1), signal.SIGSTOP)
    assert sweep.wait(timeout + 60) == 1 and not study.processes()
    (record,) = records_in(study.out)
    assert record["status"] == "timeout"
    assert record["reason"].endswith("rank 1 was stopped during sampling; rank 0 was in sampling")


@pytest.mark.skipif(this_node()[1] == 0, reason="needs a GPU")
def test_nccl_gives_up_on_a_rank_that_is_stopped(make_study):
    # These steps make no call to MPI, which would wait until the study's timeout.
    keys = 'workload = "search-keys"\nsize = 1e5\nranks = 2\nsteps = 100\nsamples = 1e6\n'
    study = make_study(keys + 'device = "gpu"\nshare_gpu = true\nenv = { SCALELAB_NCCL_TIMEOUT = "5" }')
    sweep = study.start()
    assert reaches_sampling(study, sweep), sweep.said()
    os.kill(study.rank(1), signal.SIGSTOP)
    assert sweep.wait(120) == 1 and not study.processes()
    assert "an NCCL operation has waited 5 s for another rank" in records_in(study.out)[0]["reason"]


def test_a_killed_rank_of_a_users_program_is_named(make_study):
    study = make_study(shell("[ $OMPI_COMM_WORLD_RANK = 1 ] && kill -9 $$; sleep 500") + "ranks = 2")
    assert study.start().wait(120) == 1 and not study.processes()
    reason = records_in(study.out)[0]["reason"]
    assert reason.startswith("rank 1 on ") and reason.endswith("died: Killed")


def gated(folder):
    wait = f"while [ ! -e {folder}/open ]; do sleep 0.05; done"
    return shell(f"echo {{n}} >> {folder}/launches; {wait}; echo took {{n}}") + TOOK


def test_a_second_sweep_is_refused_and_changes_nothing(make_study, tmp_path):
    study = make_study(gated(tmp_path) + "params = { n = 5 }")
    sweep = study.start()
    wait_until((tmp_path / "launches").exists)
    before = {path: path.read_bytes() for path in study.out.rglob("*") if path.is_file()}
    study.file.write_text(gated(tmp_path) + "params = { n = 6 }")
    assert "another sweep is writing" in study.sweep(status=2).stderr
    assert {path: path.read_bytes() for path in study.out.rglob("*") if path.is_file()} == before
    assert "running" in scalelab("status", study.out).stdout
    (tmp_path / "open").touch()
    assert sweep.wait() == 0 and [row["value"] for row in csv_rows(study.out)] == ["5"]


def test_jobs_that_hold_the_same_cases_run_each_once(make_study, tmp_path):
    study = make_study(gated(tmp_path) + "params = { n = [1, 2, 3] }")
    (tmp_path / "open").touch()
    study.sweep()
    launches = {record["case"]["id"]: record["case"]["command"] for record in records_in(study.out)}
    for path in [tmp_path / "open", tmp_path / "launches", *study.out.glob("records/*")]:
        path.unlink()

    # As batch scripts do, each of them submitted twice.
    jobs = [study.start("case", study.out, case, "--", *line) for case, line in [*launches.items()] * 2]
    wait_until(lambda: sum("waiting for another job" in job.said() for job in jobs) == 3)
    (tmp_path / "open").touch()
    assert [job.wait() for job in jobs] == [0] * 6
    assert sorted((tmp_path / "launches").read_text().split()) == ["1", "2", "3"]
    assert [row["value"] for row in csv_rows(study.out)] == ["1", "2", "3"]


def test_a_users_program_is_warned_of_a_rival_for_its_core(make_study):
    spin = "import time\nwhile time.process_time() < 0.4: pass"
    study = make_study(
        f'command = [{json.dumps(sys.executable)}, "-c", {json.dumps(spin)}]\nlauncher = "none"'
    )
    on_one_core = ["taskset", "-c", str(min(os.sched_getaffinity(0)))]
    with subprocess.Popen([*on_one_core, "sh", "-c", "while :; do :; done"]) as rival:
        try:
            study.sweep(prefix=on_one_core, env={"SCALELAB_BUSY_LIMIT": "0.1"})
        finally:
            rival.kill()
    assert "contended" in warning_codes(records_in(study.out)[0])
