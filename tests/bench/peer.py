"""peer NAME JOB: prints the samples a second of a peer on the workload in the pickle JOB.

Each peer has a process of its own, which is pinned before the peer starts its threads.
"""

import importlib
import pickle
import sys
import time
from collections.abc import Callable
from pathlib import Path

from tests.bench.machine import EPOCHS, samples_a_second

# Peers that run each step from Python would spend minutes on an epoch of small batches.
PYTHON_STEP_LIMIT = 400


def speed(name: str, rows: int, epoch: Callable[[], float]) -> float:
    seconds, losses = [], []
    for _ in range(EPOCHS):
        start = time.perf_counter()
        losses.append(epoch())
        seconds.append(time.perf_counter() - start)
    return samples_a_second(name, rows, seconds, losses)


def main(peer: str, job: str) -> None:
    module = importlib.import_module(f"tests.bench.{peer}_peer")
    workload = pickle.loads(Path(job).read_bytes())
    network, rows = workload.network, workload.rows()
    if peer != "jax":
        rows = min(rows, PYTHON_STEP_LIMIT * network.batch)
    epochs = module.configurations(network, *network.teacher_data(rows))
    print(max(speed(f"{peer} on {workload.name}", rows, epoch) for epoch in epochs))


if __name__ == "__main__":
    main(*sys.argv[1:])
