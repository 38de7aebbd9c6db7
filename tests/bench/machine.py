"""Pinned, measured processes, and what the processor can do."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path

EPOCHS = 4

# For each instruction set: the CPU feature that it needs, and the flags for peak.c.
PEAK_BUILDS = {
    "avx512": ("avx512f", ["-mavx512f"]),
    "avx2": ("avx2", ["-mavx2", "-mfma"]),
    "neon": ("asimd", []),
    "bf16": ("avx512_bf16", ["-mavx512f", "-mavx512bf16"]),
}

Word = str | Path


class Failure(Exception):
    pass


@dataclass(frozen=True)
class Measurement:
    output: str
    seconds: float
    megabytes: float  # the peak of its largest process


def samples_a_second(name: str, rows: int, seconds: list[float], losses: list[float]) -> float:
    """From the best epoch after the first. A run that does not learn has no speed."""
    if not min(losses[1:]) < losses[0]:
        raise Failure(f"the loss of {name} does not fall: {losses}")
    return rows / min(seconds[1:])


@contextmanager
def confined_to(core: int) -> Iterator[None]:
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {core})
    try:
        yield
    finally:
        os.sched_setaffinity(0, allowed)


def measure(command: list[Word], cores: int = 1, **variables: str) -> Measurement:
    pinned = ",".join(map(str, sorted(os.sched_getaffinity(0))[-cores:]))
    environment = {name: text for name, text in os.environ.items() if "OPENBLAS_" not in name}
    environment.update(variables)
    with tempfile.NamedTemporaryFile("r") as usage:
        # A direct child would count this process's memory as its own, so GNU time starts it.
        line = ["taskset", "-c", pinned, "time", "-f", "%M", "-o", usage.name, *command]
        start = time.perf_counter()
        done = subprocess.run(line, capture_output=True, text=True, env=environment)
        seconds = time.perf_counter() - start
        if done.returncode != 0:
            raise Failure(f"`{' '.join(map(str, command))}` failed:\n{done.stderr[-2000:]}")
        return Measurement(done.stdout, seconds, int(usage.read()) * 1024 / 1e6)


def measure_python(arguments: list[Word], cores: int = 1) -> Measurement:
    flags = "--xla_cpu_multi_thread_eigen=false" if cores == 1 else ""
    command = [sys.executable, *arguments]
    return measure(command, cores, XLA_FLAGS=flags, JAX_PLATFORMS="cpu", OMP_NUM_THREADS=str(cores))


def instruction_sets() -> list[str]:
    """Those of PEAK_BUILDS that this CPU has, the native one first."""
    features = Path("/proc/cpuinfo").read_text().split()
    return [isa for isa, (feature, _) in PEAK_BUILDS.items() if feature in features]


def probe(source: str, flags: list[str], cores: int = 1) -> float:
    """The number that one of this folder's C programs prints."""
    with tempfile.TemporaryDirectory() as folder:
        path, program = Path(__file__).with_name(source), Path(folder, "probe")
        measure(["cc", "-std=gnu23", "-O2", *flags, path, "-o", program])
        return float(measure([program], cores).output)


def round_trip() -> float:
    """Nanoseconds between two cores. In a virtual machine it can change from minute to minute."""
    return probe("round_trip.c", ["-fopenmp"], cores=2)


@cache
def peak(isa: str = "native") -> float:
    """FLOP/s on one core."""
    if isa == "native" and instruction_sets():
        return peak(instruction_sets()[0])
    return probe("peak.c", ["-ffp-contract=fast", *PEAK_BUILDS.get(isa, ("", []))[1]]) * 1e9
