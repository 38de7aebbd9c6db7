"""Training in JAX with the whole epoch in one jitted scan, so that no step pays for Python.

As a program, it does the whole Fashion-MNIST job on the four files that it is given.
"""

import gzip
import math
import sys
from collections.abc import Callable, Iterator
from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jax import lax

from tests.bench.workloads import WORKLOADS
from tests.parity.network import Layer, Network

Parameters = dict[int, tuple[jax.Array, jax.Array]]

FUNCTIONS = {"linear": lambda x: x, "sin": jnp.sin, "gelu": partial(jax.nn.gelu, approximate=False)}
LOSSES = {
    "mse": optax.squared_error,
    "mae": lambda y, t: jnp.abs(y - t),
    "huber": optax.huber_loss,
    "cross_entropy": optax.softmax_cross_entropy_with_integer_labels,
    "binary_cross_entropy": optax.sigmoid_binary_cross_entropy,
}


def initial_parameters(network: Network) -> Parameters:
    random, parameters = np.random.default_rng(0), {}
    for i, (layer, shape) in enumerate(zip(network.layers, network.shapes(), strict=False)):
        if layer.kind in ("dense", "conv"):
            taps = (layer.window()[0],) * (len(shape) - 1)
            fan = (math.prod(shape),) if layer.kind == "dense" else (*taps, shape[0])
            weight = random.normal(0, math.prod(fan) ** -0.5, (*fan, int(layer.size)))
            parameters[i] = weight.astype(np.float32), np.zeros(int(layer.size), np.float32)
    return jax.device_put(parameters)


def convolve(layer: Layer, x: jax.Array, weight: jax.Array) -> jax.Array:
    _, stride, padding = layer.window()
    axes = "HW"[: x.ndim - 2]
    layout = (f"N{axes}C", f"{axes}IO", f"N{axes}C")
    strides, pads = [stride] * len(axes), [(padding, padding)] * len(axes)
    return lax.conv_general_dilated(x, weight, strides, pads, dimension_numbers=layout)


def pool(layer: Layer, x: jax.Array) -> jax.Array:
    """By reshaping, whose gradient is faster on a CPU than reduce_window's."""
    side = int(layer.size)
    for axis in range(1, x.ndim - 1):
        count = x.shape[axis] // side
        whole = lax.slice_in_dim(x, 0, count * side, axis=axis)
        x = whole.reshape(*x.shape[:axis], count, side, *x.shape[axis + 1 :])
        x = x.max(axis + 1) if layer.kind == "max_pool" else x.mean(axis + 1)
    return x


def logits(network: Network, p: Parameters, x: jax.Array, key: jax.Array | None) -> jax.Array:
    """Channels come last in `x`, as XLA likes them. Without a key there is no dropout."""
    for i, layer in enumerate(network.layers):
        if layer.kind == "dense":
            x = x.reshape(len(x), -1) @ p[i][0] + p[i][1]
        elif layer.kind == "conv":
            x = convolve(layer, x, p[i][0]) + p[i][1]
        elif layer.kind != "dropout":
            x = pool(layer, x)
        elif key is not None:
            key, own = jax.random.split(key)
            x = jnp.where(jax.random.bernoulli(own, 1 - layer.size, x.shape), x, 0)
            x = x / (1 - layer.size)
        if i < len(network.layers) - 1:
            x = (FUNCTIONS.get(layer.activation) or getattr(jax.nn, layer.activation))(x)
    return x


class Trainer:
    def __init__(self, network: Network, gather_first: bool, cosine_steps: int = 0) -> None:
        given = dict(network.optimizer_arguments)
        rate = given.pop("rate")
        schedule = optax.cosine_decay_schedule(rate, cosine_steps) if cosine_steps else rate
        self.optimizer = getattr(optax, network.optimizer)(schedule, **given)
        self.network, self.gather_first = network, gather_first
        parameters = initial_parameters(network)
        key = jax.random.key(0, impl="unsafe_rbg")
        self.state = parameters, self.optimizer.init(parameters), key
        self.random = np.random.default_rng(0)
        self.compiled_scan = jax.jit(self.scan, donate_argnums=0)
        self.compiled_step = jax.jit(self.step_on_rows, donate_argnums=0)

    def step(self, state: tuple, batch: tuple) -> tuple[tuple, jax.Array]:
        parameters, moments, key = state
        own = None
        if any(layer.kind == "dropout" for layer in self.network.layers):
            key, own = jax.random.split(key)

        def loss(p: Parameters) -> jax.Array:
            outputs = logits(self.network, p, batch[0], own)
            return LOSSES[self.network.loss](outputs, batch[1]).mean()

        value, gradient = jax.value_and_grad(loss)(parameters)
        updates, moments = self.optimizer.update(gradient, moments, parameters)
        return (optax.apply_updates(parameters, updates), moments, key), value

    def step_on_rows(self, state: tuple, x: jax.Array, y: jax.Array, rows: jax.Array) -> tuple:
        return self.step(state, (x[rows], y[rows]))

    def scan(self, state: tuple, x: jax.Array, y: jax.Array, order: jax.Array) -> tuple:
        if self.gather_first:
            return lax.scan(self.step, state, (x[order], y[order]))
        return lax.scan(lambda state, rows: self.step_on_rows(state, x, y, rows), state, order)

    def shuffled_batches(self, rows: int) -> np.ndarray:
        batch = self.network.batch
        order = self.random.permutation(rows)[: rows // batch * batch]
        return order.astype(np.int32).reshape(-1, batch)

    def epoch(self, x: jax.Array, y: jax.Array) -> float:
        self.state, losses = self.compiled_scan(self.state, x, y, self.shuffled_batches(len(x)))
        return float(np.asarray(losses).mean())

    def epoch_by_steps(self, x: jax.Array, y: jax.Array) -> float:
        losses = []
        for rows in self.shuffled_batches(len(x)):
            self.state, loss = self.compiled_step(self.state, x, y, rows)
            losses.append(loss)
        return float(np.mean(jax.device_get(losses)))


def configurations(network: Network, x: np.ndarray, y: np.ndarray) -> Iterator[Callable[[], float]]:
    data = jax.device_put((np.ascontiguousarray(np.moveaxis(x, 1, -1)), y))
    if x.ndim > 2:  # XLA's convolutions are 5 to 10 times slower inside a scan
        yield partial(Trainer(network, False).epoch_by_steps, *data)
        return
    for gather_first in (False, True):
        yield partial(Trainer(network, gather_first).epoch, *data)


def read_idx(path: str) -> np.ndarray:
    with gzip.open(path) as file:
        raw = file.read()
    values = np.frombuffer(raw, np.uint8, offset=4 + 4 * raw[3])
    return values.reshape(-1, 28 * 28) if raw[3] == 3 else values.astype(np.int32)


def fashion_accuracy(paths: list[str], epochs: int = 10) -> float:
    images, labels, test_images, test_labels = map(read_idx, paths)
    network = next(workload.network for workload in WORKLOADS if workload.name == "deep")
    mean, deviation = np.float32(images[:2000].mean()), np.float32(images[:2000].std())
    trainer = Trainer(network, False, epochs * (len(images) // network.batch))
    data = jax.device_put(((images - mean) / deviation, labels))
    for _ in range(epochs):
        trainer.epoch(*data)
    predict = jax.jit(lambda p, x: logits(network, p, x, None).argmax(axis=1))
    guesses = np.asarray(predict(trainer.state[0], (test_images - mean) / deviation))
    return float((guesses == test_labels).mean())


if __name__ == "__main__":
    print(fashion_accuracy(sys.argv[1:]))
