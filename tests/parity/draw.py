"""Seeded random networks, which between them hold every layer, optimizer and schedule."""

import math
from dataclasses import dataclass, replace
from random import Random

from tests.parity.network import ACTIVATIONS, LAST_ACTIVATION, Layer, Network, Shape, spell

OPTIMIZERS: list[tuple[str, dict[str, float]]] = [
    ("sgd", {"rate": 0.05}),
    ("adam", {}),
    ("sgd", {"rate": 0.02, "momentum": 0.9}),
    ("adamw", {}),
    ("rmsprop", {"rate": 0.001}),
    ("sgd", {"rate": 0.02, "momentum": 0.8, "nesterov": True}),
    ("adam", {"rate": 0.005, "beta1": 0.8, "beta2": 0.95, "epsilon": 0.0001}),
    ("adamw", {"rate": 0.005, "decay": 0.5}),
    ("rmsprop", {"alpha": 0.9, "epsilon": 0.001}),
]
SCHEDULES: list[tuple[str, dict[str, float]]] = [
    ("constant", {}),
    ("cosine", {}),
    ("step", {"every": 2, "factor": 0.5}),
    ("plateau", {"patience": 1, "factor": 0.5}),
    ("cosine", {"warmup": 2}),
]
KINDS = ["dense", "conv", "max_pool", "avg_pool", "batch_norm", "layer_norm", "add"]


@dataclass(frozen=True)
class Run:
    network: Network
    schedule: tuple[str, dict[str, float]]
    l2: float
    clip: float
    balance: bool
    rows: int
    epochs: int = 6

    def description(self) -> str:
        lines = [f"schedule {spell(*self.schedule)}", f"epochs {self.epochs}", f"l2 {self.l2}"]
        lines += [f"clip {self.clip}"] * bool(self.clip) + ["balance classes"] * self.balance
        return replace(self.network, statements=tuple(lines)).description()


def draw_layers(random: Random, kind: str, shape: Shape, index: int) -> list[Layer]:
    """A layer of that kind where the shape allows it, after any layers that it needs."""
    activation = random.choice(ACTIVATIONS)
    room = min(shape[1:], default=0)
    options: dict[str, float] = random.choice([{}, {}, {}, {"bias": False}, {"frozen": True}])
    if kind == "conv" and room >= 2:
        kernel = random.randint(1, min(room, 5))
        window = {"kernel": kernel, "stride": random.choice([1, 1, 2])}
        window["padding"] = random.randint(0, kernel // 2)
        return [Layer(kind, random.randint(1, 9), activation, {**window, **options})]
    if kind.endswith("pool") and room >= 3:
        return [Layer(kind, random.randint(2, 3))]
    if kind.endswith("norm") and math.prod(shape) > 3:
        return [Layer(kind, 0, activation)]
    if kind == "add":
        twin = Layer("dense", random.randint(2, 40), activation)
        if room:
            twin = Layer("conv", random.randint(1, 6), activation, {"kernel": 3, "padding": 1})
        return [twin, twin, Layer(kind, index, random.choice(ACTIVATIONS))]
    return [Layer("dense", random.randint(2, 40), activation, options)]


def draw_run(seed: int) -> Run:
    random = Random(seed)
    sides = [random.randint(6, 12) for _ in range(seed % 3)]
    shape = first = (random.randint(1, 3 if sides else 40), *sides)
    layers: list[Layer] = []
    for kind in [KINDS[seed % len(KINDS)], *random.choices(KINDS, k=random.randint(0, 3))]:
        for layer in draw_layers(random, kind, shape, len(layers)):
            layers.append(layer)
            shape = layer.output_shape(shape)
    loss = random.choice([*LAST_ACTIVATION, "cross_entropy"])
    classifies = loss == "cross_entropy"
    layers.append(Layer("dense", random.randint(1, 4) + classifies, LAST_ACTIVATION[loss]))
    batch = random.randint(12, 40)
    return Run(
        Network(first, tuple(layers), loss, *OPTIMIZERS[seed % len(OPTIMIZERS)], batch),
        SCHEDULES[seed % len(SCHEDULES)],
        l2=random.choice([0, 0.02]),
        clip=random.choice([0, 0, 0.3]),
        balance=classifies and random.random() < 0.5,
        rows=2 * batch + random.choice([0, 1, 9]),
    )
