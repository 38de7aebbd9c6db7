"""A Network in PyTorch, from its stock modules, losses and optimizers."""

import math
from collections.abc import Callable
from typing import Any

import torch
from torch import nn
from torch.nn import functional

from tests.parity.network import Layer, Network, Shape

LOSSES = {
    "mse": functional.mse_loss,
    "mae": functional.l1_loss,
    "huber": functional.huber_loss,
    "cross_entropy": functional.cross_entropy,
    "binary_cross_entropy": functional.binary_cross_entropy_with_logits,
}


def activation(name: str) -> Callable[[torch.Tensor], torch.Tensor]:
    if name == "linear":
        return lambda x: x
    if name == "softmax":
        return lambda x: x.softmax(dim=1)
    return getattr(torch if name in ("sin", "tanh", "sigmoid") else functional, name)


def module(layer: Layer, shape: Shape) -> nn.Module:
    dimensions = 2 if len(shape) == 3 else 1
    bias = bool(layer.arguments.get("bias", True))
    match layer.kind:
        case "dense":
            return nn.Linear(math.prod(shape), int(layer.size), bias=bias)
        case "conv":
            conv = getattr(nn, f"Conv{dimensions}d")
            return conv(shape[0], int(layer.size), *layer.window(), bias=bias)
        case "max_pool":
            return getattr(nn, f"MaxPool{dimensions}d")(layer.size)
        case "avg_pool":
            return getattr(nn, f"AvgPool{dimensions}d")(layer.size)
        case "batch_norm":
            return getattr(nn, f"BatchNorm{dimensions}d")(shape[0])
        case "layer_norm":
            return nn.LayerNorm(list(shape))
        case "dropout":
            return nn.Dropout(layer.size)
    return nn.Identity()


class Model(nn.Module):
    """Its output is the last layer's before the activation, as PyTorch's losses take it."""

    def __init__(self, network: Network) -> None:
        super().__init__()
        self.steps = []
        for i, (layer, shape) in enumerate(zip(network.layers, network.shapes(), strict=False)):
            part = module(layer, shape).requires_grad_(not layer.arguments.get("frozen"))
            self.add_module(f"l{i}", part)
            last = i == len(network.layers) - 1
            flattens = layer.kind == "dense" and len(shape) > 1
            addend = int(layer.size) if layer.kind == "add" else None
            function = activation("linear" if last else layer.activation)
            self.steps.append((flattens, part, addend, function))

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        outputs: list[torch.Tensor] = []
        for flattens, part, addend, function in self.steps:
            x = part(x.flatten(1) if flattens else x)
            x = function(x if addend is None else x + outputs[addend])
            outputs.append(x)
        return x


def optimizer(network: Network, model: nn.Module, **options: bool) -> torch.optim.Optimizer:
    names = {"rate": "lr", "epsilon": "eps", "decay": "weight_decay"}
    given: dict[str, Any] = {names.get(k, k): v for k, v in network.optimizer_arguments.items()}
    if "beta1" in given:
        given["betas"] = given.pop("beta1"), given.pop("beta2")
    kind = {"sgd": "SGD", "adam": "Adam", "adamw": "AdamW", "rmsprop": "RMSprop"}
    trained = [parameter for parameter in model.parameters() if parameter.requires_grad]
    return getattr(torch.optim, kind[network.optimizer])(trained, **given, **options)
