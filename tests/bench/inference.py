"""Sections that time exported C, beside Eigen and ONNX Runtime. No network ends in softmax."""

import math
import shutil
import sys
import tempfile
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from random import Random
from statistics import median

import numpy as np
import onnx
from onnx import helper, numpy_helper
from safetensors.numpy import save_file

from tests.bench.machine import Failure, Word, measure, peak
from tests.bench.report import print_table, times, verdict
from tests.bench.session import Session
from tests.bench.workloads import SGD, WORKLOADS, Workload, dense_network

HERE = Path(__file__).parent
TIMES_EIGEN = {"tiny": 1, "textbook": 2, "surrogate": 1.5, "mnist": 1}
RANDOM_SHAPES = 6
ROUNDS = 7
FORMULAS = {
    "linear": lambda x: x,
    "relu": lambda x: np.maximum(x, 0),
    "tanh": np.tanh,
    "sigmoid": lambda x: 1 / (1 + np.exp(-x)),
}

Timer = Callable[[], float]  # gives the nanoseconds of a call


def in_turns(*libraries: list[Timer]) -> list[float]:
    """For each library, the median time of its best build."""
    found: dict[Timer, list[float]] = {timer: [] for timers in libraries for timer in timers}
    for _ in range(ROUNDS):
        for timer, nanoseconds in found.items():
            nanoseconds.append(timer())
    return [min((median(found[t]) for t in timers), default=math.nan) for timers in libraries]


class Subject:
    """A network with random weights. Each method gives its builds in one library."""

    def __init__(self, session: Session, workload: Workload, rows: int = 1) -> None:
        self.session, self.folder, self.rows = session, session.scratch, rows
        *hidden, last = (layer for layer in workload.network.layers if layer.kind == "dense")
        layers = (*hidden, replace(last, activation="linear"))
        self.network = replace(workload.network, layers=layers, loss="mse")
        self.sizes = [shape[0] for shape in self.network.shapes()]
        random = np.random.default_rng(session.seed)
        self.weights = [
            random.normal(0, 1 / math.sqrt(inputs), (inputs + 1, outputs)).astype(np.float32)
            for inputs, outputs in zip(self.sizes, self.sizes[1:], strict=False)
        ]  # the last row of each holds its biases
        inputs = self.network.teacher_data(rows)[0]
        inputs.tofile(self.folder / "inputs.bin")
        self.expected = inputs.astype(np.float64)
        for layer, weights in zip(layers, self.weights, strict=True):
            self.expected = FORMULAS[layer.activation](self.expected @ weights[:-1] + weights[-1])

    def build(self, name: str, code: str, compile_line: list[Word], error: float = 1e-4) -> Timer:
        sizes = f"ROWS = {self.rows}, INPUTS = {self.sizes[0]}, OUTPUTS = {self.sizes[-1]}"
        folder = f'#define FOLDER "{self.folder}"'
        self.session.write("subject.h", f"{folder}\nconstexpr int {sizes};\n{code}\n")
        program = Path(tempfile.mkdtemp(dir=self.folder), "latency")
        compiler, *flags = compile_line
        common: list[Word] = ["-std=c++23", "-O3", "-march=native", "-DNDEBUG", "-o", program]
        measure([compiler, *common, "-I", self.folder, "-I", HERE, HERE / "latency.cpp", *flags])
        allowed = error * max(1, np.abs(self.expected).max())

        def timer() -> float:
            # Where the weights' pages fall in the cache is luck, which a new copy draws again.
            copy = shutil.copy(program, tempfile.mkdtemp(dir=program.parent))
            nanoseconds, *outputs = map(float, measure([copy]).output.split())
            if not np.allclose(outputs, self.expected.ravel(), rtol=0, atol=allowed):
                raise Failure(f"{name} gives the wrong outputs on {self.sizes}")
            return nanoseconds

        return timer

    def bakeprop(self, int8: bool = False) -> list[Timer]:
        tensors: dict[str, np.ndarray] = {}
        for i, weights in enumerate(self.weights):
            tensors |= {f"l{i}.weight": weights[:-1].T.copy(), f"l{i}.bias": weights[-1]}
        start, model, x, y, source, built = (
            self.folder / name for name in ("start", "model", "x.npy", "y.npy", "net.c", "net.o")
        )
        save_file(tensors, start)
        description = self.session.write("net.nn", self.network.description())
        self.session.bakeprop(["import", description, start, "-o", model])
        for path, values in zip((x, y), self.network.teacher_data(500), strict=True):
            np.save(path, values)
        calibration: list[Word] = ["--int8", x, "--labels", y] if int8 else []
        self.session.bakeprop(["export", model, "-o", self.folder, *calibration])
        measure(["cc", "-O2", "-march=native", "-c", source, "-o", built])
        call = "net_predict(x, y)" if self.rows == 1 else "net_predict_batch(x, y, ROWS)"
        code = f'#include "net.h"\nvoid set_up() {{}}\n#define predict(x, y) {call}'
        return [self.build("bakeprop", code, ["g++", built], 0.1 if int8 else 1e-4)]

    def eigen(self) -> list[Timer]:
        """Two compilers, with and without -ffast-math."""
        np.concatenate([w.ravel() for w in self.weights]).tofile(self.folder / "weights.bin")
        lines, reads, call = ['#include "eigen_peer.h"'], "", "x"
        for i, layer in enumerate(self.network.layers):
            kind = layer.activation.replace("tanh", "tanh_")
            lines.append(f"Dense<{self.sizes[i]}, {self.sizes[i + 1]}, {kind}> l{i};")
            reads, call = f"{reads} l{i}.read(file);", f"l{i}({call})"
        lines += [
            f'void set_up() {{ FILE *file = fopen(FOLDER "/weights.bin", "rb"); {reads} }}',
            f"void predict(const float *x, float *y) {{ std::copy_n({call}, OUTPUTS, y); }}",
        ]
        return [
            self.build("Eigen", "\n".join(lines), [compiler, "-I/usr/include/eigen3", maths])
            for compiler in ("g++", "clang++-22")
            for maths in ("-fno-fast-math", "-ffast-math")
        ]

    def onnx_runtime(self) -> list[Timer]:
        nodes, constants, value = [], [], "x"
        for i, (layer, weights) in enumerate(zip(self.network.layers, self.weights, strict=True)):
            constants.append(numpy_helper.from_array(weights[:-1], f"w{i}"))
            constants.append(numpy_helper.from_array(weights[-1], f"b{i}"))
            nodes.append(helper.make_node("Gemm", [value, f"w{i}", f"b{i}"], [f"z{i}"]))
            if layer.activation != "linear":
                nodes.append(helper.make_node(layer.activation.title(), [f"z{i}"], [f"a{i}"]))
            value = nodes[-1].output[0]
        nodes[-1].output[0] = "y"
        x, y = (
            [helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, [self.rows, size])]
            for name, size in (("x", self.sizes[0]), ("y", self.sizes[-1]))
        )
        graph = helper.make_graph(nodes, "net", x, y, constants)
        model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)])
        onnx.save(model, self.folder / "net.onnx")
        headers, libraries = f"{sys.prefix}/include/onnxruntime/core/session", f"{sys.prefix}/lib"
        linking = [f"-L{libraries}", f"-Wl,-rpath,{libraries}", "-lonnxruntime"]
        code = '#include "onnx_peer.h"'
        return [self.build("ONNX Runtime", code, ["g++", "-I", headers, *linking])]


def random_shape(random: Random) -> Workload:
    sizes = [round(2 ** random.uniform(1, 9)) for _ in range(1 + random.randint(1, 5))]
    hidden = random.choice(["relu", "tanh", "sigmoid"])
    return Workload(f"{'-'.join(map(str, sizes))} {hidden}", dense_network(sizes, hidden, SGD, 1))


def latency(session: Session) -> None:
    def row(workload: Workload) -> list[str]:
        subject, target = Subject(session, workload), TIMES_EIGEN.get(workload.name, 1)
        others = [[], []] if session.alone else [subject.eigen(), subject.onnx_runtime()]
        ours, *peers = in_turns(subject.bakeprop(), *others)
        share = min(peers[0] / target, peers[1]) / ours
        figures = [f"{nanoseconds:,.1f}" for nanoseconds in (ours, *peers)]
        ratios = [times(peer / ours) for peer in peers]
        return [workload.name, *figures, *ratios, verdict(f"{target}× Eigen", share)]

    random = Random(session.seed)
    shapes = [random_shape(random) for _ in range(0 if session.only else RANDOM_SHAPES)]
    print_table(
        "One prediction, in nanoseconds",
        "Workload | bakeprop | Eigen | ONNX Runtime | To Eigen | To ONNX Runtime | Target",
        map(row, session.chosen(WORKLOADS, *TIMES_EIGEN) + shapes),
    )


def batches(session: Session) -> None:
    def row(workload: Workload) -> list[str]:
        rows, flops = 192, sum(2 * weights for weights, _ in workload.products())
        nanoseconds = in_turns(Subject(session, workload, rows).bakeprop())[0] / rows
        share = flops / nanoseconds * 1e9 / peak()
        return [workload.name, f"{nanoseconds:,.1f}", f"{share:.0%}", verdict("80%", share / 0.8)]

    rows = map(row, session.chosen(WORKLOADS, "deep"))
    print_table("Exported batches", "Workload | Nanoseconds a row | Of peak | Target", rows)


def int8(session: Session) -> None:
    def row(workload: Workload) -> list[str]:
        subject = Subject(session, workload)
        before, after = in_turns(subject.bakeprop(), subject.bakeprop(int8=True))
        figures = [f"{before:,.1f}", f"{after:,.1f}", times(before / after)]
        return [workload.name, *figures, verdict("2.5×", before / after / 2.5)]

    rows = map(row, session.chosen(WORKLOADS, "mnist"))
    print_table("int8, in nanoseconds", "Workload | f32 | int8 | Ratio | Target", rows)
