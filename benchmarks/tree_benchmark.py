#!/usr/bin/env python3
"""Times `scalelab run nbody-tree` beside REBOUND's tree code, in turns on one core and one Plummer sphere.

    benchmarks/tree_benchmark.py --size 100000

Needs NumPy and rebound. Both programs build their tree in every step, in float64, and both force
errors are measured here, against the same direct sums.
"""

import argparse
import importlib
import statistics
import tempfile
from pathlib import Path
from typing import Any

from peers import Array, make_parser, record_of, seconds_of

SOFTENING = 0.01
DT = 0.001
REBOUND_THETA = 0.5


def rebound_simulation(state: Array, dt: float) -> Any:
    simulation = importlib.import_module("rebound").Simulation()
    simulation.root_size = 2.5 * float(abs(state[:, 1:4]).max())
    simulation.gravity = "tree"
    simulation.integrator = "leapfrog"
    simulation.opening_angle2 = REBOUND_THETA**2
    simulation.softening = SOFTENING
    simulation.dt = dt
    for mass, x, y, z, vx, vy, vz in state[:, :7]:
        simulation.add(m=mass, x=x, y=y, z=z, vx=vx, vy=vy, vz=vz)
    return simulation


def rebound_seconds(state: Array, samples: int) -> list[float]:
    simulation = rebound_simulation(state, DT)
    simulation.steps(1)  # The warm-up.
    return [seconds_of(lambda: simulation.steps(1)) for _ in range(samples)]


def rebound_state(state: Array) -> Array:
    """With REBOUND's accelerations. Its leapfrog finds them half a step on, so this step has no length."""
    simulation = rebound_simulation(state, dt=0)
    simulation.steps(1)
    rows = [[p.m, *p.xyz, *p.vxyz, p.ax, p.ay, p.az] for p in simulation.particles]
    return importlib.import_module("numpy").array(rows)


def describe_errors(state: Array, probes: int) -> str:
    numpy = importlib.import_module("numpy")
    errors = []
    for row in state[:: max(1, len(state) // probes)]:
        d = state[:, 1:4] - row[1:4]
        exact = (state[:, 0] * (numpy.einsum("ij,ij->i", d, d) + SOFTENING**2) ** -1.5) @ d
        errors.append(numpy.linalg.norm(row[7:] - exact) / numpy.linalg.norm(exact))
    median, high = numpy.percentile(errors, [50, 99])
    return f"force error: median {median:.1e}, 99th percentile {high:.1e}"


def run_scalelab(args: argparse.Namespace, output: Path) -> Any:
    problem = ["--size", args.size, "--softening", SOFTENING, "--dt", DT, "--steps", 1]
    options = ["--threads", 1, "--samples", args.samples, "--output", output]
    return record_of(args.scalelab, ["nbody-tree", *problem, *options])


def main() -> None:
    args = make_parser(__doc__, {"size": 100_000, "turns": 2, "samples": 3, "probes": 2000}).parse_args()
    ours: list[float] = []
    theirs: list[float] = []
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder) / "state.npy"
        for _ in range(args.turns):
            record = run_scalelab(args, output)
            ours += record["seconds"]
            state = importlib.import_module("numpy").load(output)
            theirs += rebound_seconds(state, args.samples)

    our_rate, their_rate = (args.size / statistics.median(seconds) for seconds in (ours, theirs))
    peer = f"REBOUND {importlib.import_module('rebound').__version__}, theta {REBOUND_THETA}"
    print(f"{record['title']}, on one core of {record['hardware']['cpu_model']}")
    print(f"{our_rate:10,.0f} body-steps/s  scalelab; {describe_errors(state, args.probes)}")
    print(f"{their_rate:10,.0f} body-steps/s  {peer}; {describe_errors(rebound_state(state), args.probes)}")
    print(f"{our_rate / their_rate:10.2f} times the peer")


if __name__ == "__main__":
    main()
