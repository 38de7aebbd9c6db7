"""A network as plain data, from which bakeprop's description and each peer's model are made."""

import math
import os
from dataclasses import dataclass, field

import numpy as np

BAKEPROP = os.environ.get("BAKEPROP", "build/bakeprop")

ACTIVATIONS = "linear sigmoid tanh relu leaky_relu elu gelu silu softplus sin".split()  # noqa: SIM905
LAST_ACTIVATION = {
    "mse": "linear",
    "mae": "linear",
    "huber": "linear",
    "cross_entropy": "softmax",
    "binary_cross_entropy": "sigmoid",
}

Shape = tuple[int, ...]


def spell(name: str, arguments: dict[str, float]) -> str:
    listed = ", ".join(f"{key} = {str(value).lower()}" for key, value in arguments.items())
    return f"{name}({listed})" if listed else name


@dataclass(frozen=True)
class Layer:
    kind: str
    size: float = 0  # units, filters, a pool's side, a probability, or the index of an addend
    activation: str = "linear"
    arguments: dict[str, float] = field(default_factory=dict)

    def window(self) -> tuple[int, int, int]:
        """The kernel, stride and padding of a convolution or a pool."""
        if self.kind != "conv":
            return int(self.size), int(self.size), 0
        given = self.arguments
        return int(given["kernel"]), int(given.get("stride", 1)), int(given.get("padding", 0))

    def output_shape(self, shape: Shape) -> Shape:
        if self.kind == "dense":
            return (int(self.size),)
        if self.kind not in ("conv", "max_pool", "avg_pool"):
            return shape
        kernel, stride, padding = self.window()
        sides = ((side + 2 * padding - kernel) // stride + 1 for side in shape[1:])
        return (int(self.size) if self.kind == "conv" else shape[0], *sides)

    def __str__(self) -> str:
        size = f"l{self.size}" if self.kind == "add" else f"{self.size or ''}"
        activation = "" if self.activation == "linear" else self.activation
        return " ".join(filter(None, [self.kind, spell(size, self.arguments), activation]))


@dataclass(frozen=True)
class Network:
    input: Shape
    layers: tuple[Layer, ...]  # layer i is labelled l<i>
    loss: str
    optimizer: str
    optimizer_arguments: dict[str, float]
    batch: int
    statements: tuple[str, ...] = ()  # further lines of the description

    def shapes(self) -> list[Shape]:
        """Each layer's input shape, and then the output's."""
        shapes = [self.input]
        for layer in self.layers:
            shapes.append(layer.output_shape(shapes[-1]))
        return shapes

    def description(self) -> str:
        lines = [
            f"input {'x'.join(map(str, self.input))}",
            *(f"l{i}: {layer}" for i, layer in enumerate(self.layers)),
            f"loss {self.loss}",
            f"optimizer {spell(self.optimizer, self.optimizer_arguments)}",
            f"batch {self.batch}",
            "scale none",
            *self.statements,
        ]
        return "\n".join(lines) + "\n"

    def teacher_data(self, rows: int, seed: int = 0) -> tuple[np.ndarray, np.ndarray]:
        """Standard-normal inputs, and targets for the loss from a random linear teacher."""
        random = np.random.default_rng(seed)
        width = math.prod(self.input)
        inputs = random.standard_normal((rows, width), dtype=np.float32)
        teacher = random.standard_normal((width, self.shapes()[-1][0]), dtype=np.float32)
        targets = inputs @ teacher / np.float32(math.sqrt(width))
        if self.loss == "cross_entropy":
            targets = targets.argmax(axis=1)
        elif self.loss == "binary_cross_entropy":
            targets = (targets > 0).astype(np.float32)
        return inputs.reshape(rows, *self.input), targets
