#!/usr/bin/env python3
"""Times `scalelab run search` beside a peer, in turns on the same input, and compares the answers.

    benchmarks/search_benchmark.py --device gpu
    benchmarks/search_benchmark.py --peer faiss --threads 2 --size 200000 --queries 1000

Needs NumPy and the peer: PyTorch (an f32 product, then top-k) or faiss-cpu (its flat index).
The OpenBLAS inside faiss-cpu does not know recent CPUs and then loses a factor of three: set
OPENBLAS_CORETYPE to SkylakeX with AVX-512, or to Haswell with AVX2.
"""

import argparse
import importlib
import statistics
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from peers import Array, make_parser, record_of, seconds_of

Search = Callable[[], Array]


def torch_searches(base: Array, queries: Array, args: argparse.Namespace) -> dict[str, Search]:
    torch = importlib.import_module("torch")
    torch.set_num_threads(args.threads)
    device = "cuda" if args.device == "gpu" else "cpu"
    x = torch.from_numpy(base).to(device)
    q = torch.from_numpy(queries).to(device)
    squares = (x * x).sum(dim=1)

    def in_batches(batch: int) -> Search:
        def search() -> Array:
            ids = [
                torch.addmm(squares, part, x.T, alpha=-2).topk(args.k, largest=False).indices
                for part in q.split(batch)
            ]
            return torch.cat(ids).cpu().numpy()

        return search

    return {f"PyTorch, {batch} queries at a time": in_batches(batch) for batch in (256, 1024, 4096)}


def faiss_searches(base: Array, queries: Array, args: argparse.Namespace) -> dict[str, Search]:
    faiss = importlib.import_module("faiss")
    faiss.omp_set_num_threads(args.threads)
    index = faiss.IndexFlatL2(args.dim)
    index.add(base)

    def search() -> Array:
        return index.search(queries, args.k)[1]

    # By default FAISS leaves the BLAS unused for up to a thousand queries, and is then far slower.
    if args.queries >= 20:
        faiss.cvar.distance_compute_blas_threshold = 0
    return {"FAISS IndexFlatL2": search}


def run_scalelab(folder: Path, args: argparse.Namespace) -> Any:
    files = ["--input", folder / "base.npy", folder / "queries.npy", "--output", folder / "ids.npy"]
    options = ["--device", args.device, "--k", args.k, "--threads", args.threads, "--samples", args.samples]
    return record_of(args.scalelab, ["search", *files, *options])


def parse_arguments() -> argparse.Namespace:
    problem = {"size": 1_000_000, "dim": 128, "queries": 10_000, "k": 10}
    parser = make_parser(__doc__, problem | {"threads": 1, "turns": 2, "samples": 3})
    parser.add_argument("--device", choices=["cpu", "gpu"], default="cpu")
    parser.add_argument("--peer", choices=["torch", "faiss"], default="torch")
    args = parser.parse_args()
    if args.peer == "faiss" and args.device == "gpu":
        parser.error("the faiss peer runs on the CPU")
    return args


def main() -> None:
    args = parse_arguments()
    numpy = importlib.import_module("numpy")
    random = numpy.random.default_rng(1)
    base = random.standard_normal((args.size, args.dim), dtype="float32")
    queries = random.standard_normal((args.queries, args.dim), dtype="float32")
    searches = (torch_searches if args.peer == "torch" else faiss_searches)(base, queries, args)
    answers = {name: search() for name, search in searches.items()}
    peer = min(searches, key=lambda name: seconds_of(searches[name]))

    ours: list[float] = []
    theirs: list[float] = []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        numpy.save(folder / "base.npy", base)
        numpy.save(folder / "queries.npy", queries)
        for _ in range(args.turns):
            record = run_scalelab(folder, args)
            ours += record["seconds"]
            theirs += [seconds_of(searches[peer]) for _ in range(args.samples)]
        agreement = float((numpy.load(folder / "ids.npy") == answers[peer]).mean())

    our_rate, their_rate = (args.queries / statistics.median(seconds) for seconds in (ours, theirs))
    print(f"{record['title']}, on {record['hardware'][args.device + '_model']}")
    print(f"{our_rate:12,.0f} queries/s  scalelab, filter in {record['details']['filter']}")
    print(f"{their_rate:12,.0f} queries/s  {peer}")
    print(f"{our_rate / their_rate:12.2f} times the peer; {agreement:.3%} of the ids agree")
    # The peer orders by f32 distances, so it swaps a few near ties.
    if agreement < 0.98:
        sys.exit("the answers differ by more than rounding explains")


if __name__ == "__main__":
    main()
