"""What the benchmarks that time scalelab beside a Python peer have in common."""

import argparse
import json
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

# NumPy and the peers are imported by name, so that linting needs none of them.
Array = Any


def make_parser(description: str | None, counts: dict[str, int]) -> argparse.ArgumentParser:
    """With --scalelab, and an integer option for each of `counts`, which gives its default."""
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--scalelab", default=Path(__file__).parent.parent / "build" / "scalelab")
    for name, default in counts.items():
        parser.add_argument(f"--{name}", type=int, default=default, help=f"default {default}")
    return parser


def seconds_of(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def record_of(scalelab: Path, arguments: list[object]) -> Any:
    """Of `scalelab run`. A failed run ends the benchmark."""
    command = [str(word) for word in (scalelab, "run", *arguments, "--json", "-")]
    done = subprocess.run(command, stdout=subprocess.PIPE, check=False)
    if done.returncode:
        sys.exit("scalelab failed")
    return json.loads(done.stdout)
