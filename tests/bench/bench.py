"""Times bakeprop beside its peers, and prints Markdown tables."""

import argparse
import sys
import tempfile
from pathlib import Path

from tests.bench import inference, training, waiting
from tests.bench.machine import Failure
from tests.bench.session import Session
from tests.bench.workloads import CONVOLUTIONAL, WORKLOADS

SECTIONS = {
    "peak": training.peaks,
    "workloads": training.workloads,
    "bf16": training.bf16,
    "random": training.random_networks,
    "isa": training.targets,
    "compilers": training.compilers,
    "features": training.features,
    "cores": training.cores,
    "mpi": training.ranks,
    "conv": training.convolutions,
    "latency": inference.latency,
    "batches": inference.batches,
    "int8": inference.int8,
    "compile": waiting.compiling,
    "fashion": waiting.fashion,
    "csv": waiting.csv,
}


def main() -> int:
    names = [workload.name for workload in WORKLOADS + CONVOLUTIONAL]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", choices=list(SECTIONS))
    parser.add_argument("--only", action="append", default=[], choices=names, help="a workload")
    parser.add_argument("--alone", action="store_true", help="use the peers' last figures")
    parser.add_argument("--seed", type=int, default=1, help="of the random networks")
    parser.add_argument("--folder", type=Path, default=Path("build/bench"))
    options = parser.parse_args()
    folder, status = options.folder.resolve(), 0
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        session = Session(folder, Path(scratch), options.only, options.alone, options.seed)
        for name in options.sections or SECTIONS:
            try:
                SECTIONS[name](session)
            except Failure as failure:
                print(f"{name}: {failure}", file=sys.stderr)
                status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
