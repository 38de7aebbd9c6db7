"""The networks that are timed, and the arithmetic that they need."""

import math
from dataclasses import dataclass
from random import Random

from tests.parity.network import ACTIVATIONS, LAST_ACTIVATION, Layer, Network, Shape

Optimizer = tuple[str, dict[str, float]]
SGD: Optimizer = ("sgd", {"rate": 0.01})
MOMENTUM: Optimizer = ("sgd", {"rate": 0.01, "momentum": 0.9})
ADAM: Optimizer = ("adam", {"rate": 0.001})


@dataclass(frozen=True)
class Workload:
    name: str
    network: Network
    target: float = 0  # a multiple of JAX's speed or, for convolutions, of PyTorch's
    bf16_target: float = 0
    epoch_flops: float = 1e10

    def products(self) -> list[tuple[int, int]]:
        """For each dense or conv layer: its weights, and how often a sample uses each."""
        shapes, found = self.network.shapes(), []
        for layer, before, after in zip(self.network.layers, shapes, shapes[1:], strict=False):
            if layer.kind == "dense":
                found.append((math.prod(before) * after[0], 1))
            elif layer.kind == "conv":
                taps = layer.window()[0] ** (len(before) - 1)
                found.append((before[0] * taps * after[0], math.prod(after[1:])))
        return found

    def flops(self) -> int:
        """For one sample: three products a layer, less the first layer's input gradient."""
        each = [2 * weights * uses for weights, uses in self.products()]
        return 3 * sum(each) - each[0]

    def rows(self) -> int:
        """Whole batches, for an epoch that is long enough to time and a file of under 200 MB."""
        batch, shapes = self.network.batch, self.network.shapes()
        update = 40 * sum(weights for weights, _ in self.products()) / batch
        row_bytes = 4 * max(math.prod(shapes[0]), shapes[-1][0])
        rows = min(self.epoch_flops / (self.flops() + update), 190e6 / row_bytes, 2**17)
        return max(int(rows) // batch, 8) * batch


def dense_network(
    sizes: list[int],
    hidden: str,
    optimizer: Optimizer,
    batch: int,
    dropout: float = 0,
    loss: str = "cross_entropy",
) -> Network:
    layers = []
    for size in sizes[1:-1]:
        layers += [Layer("dense", size, hidden)] + [Layer("dropout", dropout)] * bool(dropout)
    last = Layer("dense", sizes[-1], LAST_ACTIVATION[loss])
    return Network((sizes[0],), (*layers, last), loss, *optimizer, batch)


WORKLOADS = [
    Workload("tiny", dense_network([4, 16, 3], "relu", SGD, 16), 25),
    Workload("online", dense_network([64, 32, 10], "sigmoid", SGD, 1), 7),
    Workload("textbook", dense_network([76, 50, 50, 50, 2], "tanh", SGD, 32), 3.6, 4.8),
    Workload("surrogate", dense_network([8, 64, 64, 1], "tanh", ADAM, 256, loss="mse"), 1.7, 2.2),
    Workload("tabular", dense_network([54, 128, 64, 7], "relu", ADAM, 128, 0.2), 6.6, 8.8),
    Workload("mnist", dense_network([784, 128, 10], "relu", MOMENTUM, 64), 1.5, 2.3),
    Workload("deep", dense_network([784, 256, 128, 100, 10], "relu", ADAM, 128, 0.2), 2.3, 4),
    Workload("wide", dense_network([1024, 1024, 1024, 10], "relu", MOMENTUM, 256), 1.3, 2.1),
]


def conv(filters: int, kernel: int, stride: int = 1, padding: int = 0) -> Layer:
    return Layer("conv", filters, "relu", {"kernel": kernel, "stride": stride, "padding": padding})


def convolutional(name: str, shape: Shape, layers: list[Layer], target: float = 2) -> Workload:
    last = Layer("dense", 10, "softmax")
    network = Network(shape, (*layers, last), "cross_entropy", *ADAM, 64)
    return Workload(name, network, target, epoch_flops=4e9)


POOL = Layer("max_pool", 2)
LENET_HEAD = [Layer("dense", 120, "relu"), Layer("dense", 84, "relu")]
CONVOLUTIONAL = [
    convolutional("lenet", (1, 28, 28), [conv(6, 5), POOL, conv(16, 5), POOL, *LENET_HEAD], 3.3),
    convolutional("padded", (1, 28, 28), [conv(16, 3, 1, 1), POOL, conv(32, 3, 1, 1), POOL]),
    convolutional("strided", (3, 32, 32), [conv(16, 3, 2, 1), conv(32, 3, 2, 1), conv(32, 3)]),
    convolutional("sensor", (6, 128), [conv(16, 7), POOL, conv(32, 5), Layer("avg_pool", 4)]),
    convolutional("audio", (1, 1024), [conv(8, 15, 4), conv(16, 7, 2), conv(24, 3, 2)]),
]


def random_workload(random: Random) -> Workload:
    def log_uniform(low: int, high: int) -> int:
        return round(math.exp(random.uniform(math.log(low), math.log(high))))

    sizes = [log_uniform(2, 2000) for _ in range(1 + random.randint(1, 6))]
    batch, hidden = log_uniform(1, 512), random.choice(ACTIVATIONS)
    loss = random.choice(list(LAST_ACTIVATION))
    kind = random.choice(["sgd", "momentum", "adam", "adamw", "rmsprop"])
    rate = min(0.002, 0.02 * batch / max(sizes))  # low enough that no draw diverges
    optimizer: Optimizer = (kind, {"rate": rate if kind == "sgd" else rate / 10})
    if kind == "momentum":
        optimizer = ("sgd", {"rate": rate / 10, "momentum": 0.9})
    name = f"{'-'.join(map(str, sizes))} {hidden} {loss} {kind} batch {batch}"
    network = dense_network(sizes, hidden, optimizer, batch, loss=loss)
    return Workload(name, network, epoch_flops=2e9)
