"""One run of the benchmarks: its files, and the timing of bakeprop and of the peers."""

import json
import math
import pickle
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tests.bench.machine import EPOCHS, Measurement, Word, measure, measure_python, samples_a_second
from tests.bench.workloads import Workload
from tests.parity.network import BAKEPROP


@dataclass
class Session:
    folder: Path  # for what is kept: the build cache, the peers' figures and the chart
    scratch: Path
    only: list[str]
    alone: bool
    seed: int

    def chosen(self, workloads: list[Workload], *names: str) -> list[Workload]:
        """Those that --only names, or else those of `names`, or else all."""
        wanted = self.only or names
        return [workload for workload in workloads if not wanted or workload.name in wanted]

    def empty_cache(self) -> str:
        return tempfile.mkdtemp(dir=self.scratch)

    def bakeprop(self, arguments: list[Word], cores: int = 1, **variables: str) -> Measurement:
        variables.setdefault("XDG_CACHE_HOME", str(self.folder))
        return measure([BAKEPROP, *arguments], cores, **variables)

    def write(self, name: str, text: str) -> Path:
        (self.scratch / name).write_text(text)
        return self.scratch / name

    def description(self, workload: Workload) -> Path:
        return self.write("net.nn", workload.network.description())

    def training_arguments(self, workload: Workload, rows: int, epochs: int) -> list[Word]:
        """What follows `train NET.nn`."""
        x, y, log, model = (self.scratch / name for name in ("x.npy", "y.npy", "log", "model"))
        for path, values in zip((x, y), workload.network.teacher_data(rows), strict=True):
            np.save(path, values)
        return [x, "--labels", y, "--epochs", str(epochs), "--log", log, "-o", model]

    def logged_speed(self, workload: Workload) -> float:
        log = [json.loads(line) for line in (self.scratch / "log").read_text().splitlines()]
        seconds, losses = ([epoch[key] for epoch in log] for key in ("seconds", "loss"))
        return samples_a_second(f"bakeprop on {workload.name}", workload.rows(), seconds, losses)

    def speed(self, workload: Workload, *flags: str, cores: int = 1, **variables: str) -> float:
        """Samples a second."""
        arguments = self.training_arguments(workload, workload.rows(), EPOCHS)
        self.bakeprop(["train", self.description(workload), *arguments, *flags], cores, **variables)
        return self.logged_speed(workload)

    def peer_speed(self, peer: str, workload: Workload, cores: int = 1) -> float:
        """Samples a second. With --alone it is the remembered one, or else NaN."""
        path = self.folder / "peers.json"
        remembered = json.loads(path.read_text()) if path.exists() else {}
        key = f"{peer}, {cores} cores, {workload.name}"
        if not self.alone:
            job = self.scratch / "job"
            job.write_bytes(pickle.dumps(workload))
            printed = measure_python(["-m", "tests.bench.peer", peer, job], cores).output
            remembered[key] = float(printed)
            path.write_text(json.dumps(remembered, indent=1))
        return remembered.get(key, math.nan)
