#!/usr/bin/env python3
"""Times nbody-lj and LAMMPS in turns, on the same atoms and cores, and compares their energies.

Example: benchmarks/lj_beside_lammps.py --ranks 2 --cells 20
"""

import argparse
import json
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

# Rounding differences grow with every step of a liquid, so these hold for this many steps.
STEPS = 100
ENERGY_TOLERANCE = {"f64": 1e-8, "f32": 1e-4}

MAKE_ATOMS = """
units lj
atom_style atomic
lattice fcc 0.8442
region box block 0 {cells} 0 {cells} 0 {cells}
create_box 1 box
create_atoms 1 box
mass 1 1.0
velocity all create 1.44 87287 loop geom
write_data atoms.data
"""

# LAMMPS's own benchmark rebuilds every 20 steps and so misses pairs. This rebuilds when nbody-lj does.
RUN_ATOMS = """
units lj
atom_style atomic
newton {newton}
read_data atoms.data
pair_style lj/cut 2.5
pair_coeff 1 1 1.0 1.0
neighbor 0.3 bin
neigh_modify delay 0 every 1 check yes
timestep 0.005
fix 1 all nve
thermo_style custom step pe ke
thermo_modify norm no format float %.15g
run {steps}
"""


class BenchmarkError(Exception):
    """A program failed, or printed something unexpected."""


@dataclass(frozen=True)
class Run:
    seconds: float
    potential: float
    kinetic: float
    rebuilds: int

    def energy_error(self, other: "Run") -> float:
        return max(abs(self.potential / other.potential - 1), abs(self.kinetic / other.kinetic - 1))


@dataclass(frozen=True)
class Launcher:
    scalelab: str
    lammps: str
    ranks: int
    folder: Path

    def output_of(self, command: list[str]) -> str:
        mpirun = ["mpirun", "-n", str(self.ranks), "--map-by", "slot:PE=1", "--bind-to", "core"]
        done = subprocess.run(mpirun + command, cwd=self.folder, capture_output=True, text=True, check=False)
        if done.returncode != 0:
            raise BenchmarkError(f"{command[0]} failed:\n{done.stdout}{done.stderr}")
        return done.stdout

    def lammps_output(self, script: str) -> str:
        (self.folder / "in.lj").write_text(script)
        return self.output_of([self.lammps, "-sf", "opt", "-log", "none", "-in", "in.lj"])

    def run_lammps(self, newton: str) -> Run:
        text = self.lammps_output(RUN_ATOMS.format(newton=newton, steps=STEPS))
        last = re.search(rf"^\s*{STEPS}\s+(\S+)\s+(\S+)\s*\nLoop time of (\S+)", text, re.MULTILINE)
        builds = re.search(r"Neighbor list builds = (\d+)", text)
        if not last or not builds:
            raise BenchmarkError(f"LAMMPS printed no result:\n{text}")
        return Run(float(last[3]), float(last[1]), float(last[2]), int(builds[1]))

    def run_scalelab(self, precision: str) -> Run:
        options = (
            f"--input atoms.data --precision {precision} --steps {STEPS} --threads 1 --samples 1 --json -"
        )
        record = json.loads(self.output_of([self.scalelab, "run", "nbody-lj", *options.split()]))
        results = record["results"]
        return Run(
            record["seconds"][0],
            results["final_potential_energy"],
            results["final_kinetic_energy"],
            int(results["rebuilds"]),
        )


def median_seconds(runs: list[Run]) -> float:
    return statistics.median(run.seconds for run in runs)


def describe(name: str, runs: list[Run], atoms: int) -> str:
    rates = sorted(atoms * STEPS / run.seconds / 1e6 for run in runs)
    return (
        f"{name:24}{atoms * STEPS / median_seconds(runs) / 1e6:7.2f} M atom-steps/s "
        f"({rates[0]:.2f} to {rates[-1]:.2f}), {runs[0].rebuilds} rebuilds"
    )


def compare(launcher: Launcher, cells: int, rounds: int) -> bool:
    """Prints the rates, and returns whether the energies agree."""
    launcher.lammps_output(MAKE_ATOMS.format(cells=cells))
    theirs: dict[str, list[Run]] = {"on": [], "off": []}
    ours: dict[str, list[Run]] = {precision: [] for precision in ENERGY_TOLERANCE}
    for _ in range(rounds):
        for newton, precision in zip(theirs, ours, strict=True):
            theirs[newton].append(launcher.run_lammps(newton))
            ours[precision].append(launcher.run_scalelab(precision))

    atoms = 4 * cells**3
    print(f"{atoms:,} atoms, {STEPS} steps, ranks: {launcher.ranks}, median of {rounds}")
    for newton, runs in theirs.items():
        print(describe(f"LAMMPS opt, newton {newton}", runs, atoms))
    best = min(theirs.values(), key=median_seconds)
    agree = True
    for precision, runs in ours.items():
        error = max(run.energy_error(best[0]) for run in runs)
        ratio = median_seconds(best) / median_seconds(runs)
        print(f"{describe(f'nbody-lj {precision}', runs, atoms)}, {ratio:.2f}x, energies within {error:.1e}")
        agree = agree and error <= ENERGY_TOLERANCE[precision]
    return agree


def program(name: str) -> str:
    found = shutil.which(name)
    if found is None:
        raise argparse.ArgumentTypeError(f"there is no program {name}")
    return str(Path(found).absolute())


def count(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def main() -> int:
    built = Path(__file__).resolve().parent.parent / "build" / "scalelab"
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--ranks", type=count, default=1, help="one core each (default 1)")
    parser.add_argument("--cells", type=count, default=20, help="fcc cells along an edge (default 20)")
    parser.add_argument("--rounds", type=count, default=5, help="runs of each program (default 5)")
    parser.add_argument("--scalelab", type=program, default=str(built), help="default: build/scalelab")
    parser.add_argument("--lammps", type=program, default="lmp", help="default: lmp, from the package lammps")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        launcher = Launcher(options.scalelab, options.lammps, options.ranks, Path(folder))
        try:
            if compare(launcher, options.cells, options.rounds):
                return 0
            print("error: the energies differ, so the rates mean nothing", file=sys.stderr)
        except BenchmarkError as error:
            print(f"error: {error}", file=sys.stderr)
    return 1


if __name__ == "__main__":
    sys.exit(main())
