"""Training in PyTorch, with the data in one tensor and no DataLoader."""

import os
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import torch

from tests.parity import torch_model
from tests.parity.network import Network


def epoch(
    network: Network,
    model: torch.nn.Module,
    optimizer: torch.optim.Optimizer,
    x: torch.Tensor,
    y: torch.Tensor,
) -> float:
    losses, loss_function = [], torch_model.LOSSES[network.loss]
    for rows in torch.randperm(len(x)).split(network.batch):
        optimizer.zero_grad()
        loss = loss_function(model(x.index_select(0, rows)), y.index_select(0, rows))
        loss.backward()
        optimizer.step()
        losses.append(loss.detach())
    return float(torch.stack(losses).mean())


def configurations(network: Network, x: np.ndarray, y: np.ndarray) -> Iterator[Callable[[], float]]:
    torch.set_num_threads(len(os.sched_getaffinity(0)))
    torch.set_flush_denormal(True)
    choices = [(True, False), (True, True) if x.ndim == 4 else (False, False)]
    for fused, channels_last in choices:
        torch.manual_seed(0)
        model = torch_model.Model(network)
        if channels_last:
            model = model.to(memory_format=torch.channels_last)
        optimizer = torch_model.optimizer(network, model, fused=fused)
        yield partial(epoch, network, model, optimizer, torch.from_numpy(x), torch.from_numpy(y))
