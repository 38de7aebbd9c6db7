"""Sections that time whole commands, as a user waits for them."""

import io
import json
from dataclasses import replace
from pathlib import Path

import numpy as np

from tests.bench.machine import Word, measure_python
from tests.bench.report import print_table, times, verdict
from tests.bench.session import Session
from tests.bench.workloads import CONVOLUTIONAL, WORKLOADS, Workload

FASHION = [
    Path("/usr/share/datasets/fashion-mnist", f"{part}-{kind}-ubyte.gz")
    for part in ("train", "t10k")
    for kind in ("images-idx3", "labels-idx1")
]

TIMED_READ_CSV = """
import sys, time, pandas
start = time.perf_counter()
pandas.read_csv(sys.argv[1])
print(time.perf_counter() - start)
"""


def compiling(session: Session) -> None:
    def compile_seconds(line: list[Word], cores: int) -> float:
        cache = session.empty_cache()
        cold, warm = (session.bakeprop(line, cores, XDG_CACHE_HOME=cache).seconds for _ in range(2))
        return cold - warm

    def row(workload: Workload) -> list[str]:
        arguments = session.training_arguments(workload, 256, epochs=1)
        line: list[Word] = ["train", session.description(workload), *arguments]
        least, *_, most = sorted(compile_seconds(line, 1) for _ in range(3))
        two = f"{min(compile_seconds(line, 2) for _ in range(3)):.2f}"
        return [workload.name, f"{least:.2f} to {most:.2f}", verdict("2 s", 2 / least), two]

    rows = list(map(row, session.chosen(WORKLOADS + CONVOLUTIONAL)))
    network = session.write("xor.nn", "input 2\ndense 4 tanh\ndense 1 sigmoid\n")
    data = session.write("xor.csv", "0,0,0\n0,1,1\n1,0,1\n1,1,0\n")
    xor: list[Word] = ["train", network, data, "-o", session.scratch / "model"]
    seconds = min(session.bakeprop(xor).seconds for _ in range(4))
    met = verdict("0.05 s", 0.05 / seconds)
    rows.append(["all of a cached XOR run", f"{seconds:.3f}", met, ""])
    print_table("Compiling", "Workload | Seconds, in three runs | Target | On two cores", rows)


def fashion(session: Session) -> None:
    if not FASHION[0].exists():
        print("Fashion-MNIST is skipped: Debian's dataset-fashion-mnist is not installed.\n")
        return
    deep = next(workload.network for workload in WORKLOADS if workload.name == "deep")
    text = replace(
        deep, input=(1, 28, 28), statements=("schedule cosine", "epochs 10")
    ).description()
    network = session.write("fashion.nn", text.replace("scale none\n", ""))
    model, cache = session.scratch / "model", session.empty_cache()
    lines: list[list[Word]] = [
        ["train", network, FASHION[0], "--labels", FASHION[1], "-o", model],
        ["eval", model, FASHION[2], "--labels", FASHION[3], "--json"],
    ]
    train, test = (session.bakeprop(line, 1, XDG_CACHE_HOME=cache) for line in lines)
    seconds = train.seconds + test.seconds
    megabytes = session.bakeprop(lines[0], 1, XDG_CACHE_HOME=cache).megabytes  # with no compiler
    accuracy = json.loads(test.output)["accuracy"]
    rows = [["bakeprop", f"{seconds:.1f}", f"{megabytes:.0f}", f"{accuracy:.4f}", ""]]
    if not session.alone:
        jax = measure_python(["-m", "tests.bench.jax_peer", *FASHION])
        rows[0][-1] = verdict("half of JAX's time", jax.seconds / 2 / seconds)
        figures = [f"{jax.seconds:.1f}", f"{jax.megabytes:.0f}", f"{float(jax.output):.4f}"]
        rows.append(["JAX", *figures, ""])
    title = "Fashion-MNIST from an empty cache: compile, load, 10 epochs and test"
    print_table(title, "Library | Seconds | Training MB | Accuracy | Target", rows)


def csv(session: Session) -> None:
    """bakeprop's time is all of one epoch of a one-unit network, and pandas's only read_csv."""
    columns, block_rows = 20, 100_000
    block = io.StringIO()
    np.savetxt(block, np.random.default_rng(0).normal(size=(block_rows, columns)), "%.6f", ",")
    header = ",".join(f"x{i}" for i in range(columns)) + "\n"
    network = session.write("line.nn", f"input {columns - 1}\ndense 1\nepochs 1\n")

    def row(rows: int) -> list[str]:
        data = session.write("table.csv", header + block.getvalue() * (rows // block_rows))
        model = session.scratch / "model"
        runs = [session.bakeprop(["train", network, data, "-o", model]) for _ in range(3)]
        ours = min(runs, key=lambda run: run.seconds)
        predict = session.bakeprop(["predict", model, data])
        pandas = [measure_python(["-c", TIMED_READ_CSV, data]) for _ in range(2)]
        seconds = min(float(run.output) for run in pandas)
        sizes = data.stat().st_size / 1e6, ours.megabytes, predict.megabytes, pandas[0].megabytes
        ratio = seconds / ours.seconds
        timings = [
            f"{ours.seconds:.3f}",
            f"{seconds:.3f}",
            times(ratio),
            verdict("1.5×", ratio / 1.5),
        ]
        return [f"{rows:,}", *(f"{size:.0f}" for size in sizes), *timings]

    print_table(
        f"Reading a CSV of {columns} numeric columns",
        "Rows | File MB | `train` MB | `predict` MB | pandas MB"
        " | `train`, one epoch, s | `read_csv` s | Speed ÷ pandas | Target",
        map(row, (100_000, 1_000_000)),
    )
