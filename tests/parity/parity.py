"""Checks bakeprop against PyTorch: training from the same weights, and weights going both ways."""

import argparse
import copy
import io
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch import nn
from torch.optim import lr_scheduler

from tests.parity import torch_model
from tests.parity.draw import Run, draw_run
from tests.parity.exported import exported_outputs
from tests.parity.network import BAKEPROP


class Mismatch(Exception):
    pass


def bakeprop(line: str) -> str:
    done = subprocess.run([BAKEPROP, *line.split()], capture_output=True, text=True)
    if done.returncode != 0:
        raise Mismatch(f"`bakeprop {line}` exits with {done.returncode}: {done.stderr}")
    return done.stdout


def expect_close(what: str, ours: torch.Tensor, theirs: torch.Tensor, allowed: float) -> None:
    if ours.shape != theirs.shape:
        raise Mismatch(f"{what} has the shape {ours.shape}, not {theirs.shape}")
    error = float((ours.double() - theirs.double()).norm())
    if not error <= allowed:
        raise Mismatch(f"{what} is off by {error:.3g}, where rounding allows {allowed:.3g}")


def expect_same_outputs(model: str, outputs: torch.Tensor, probabilities: bool) -> None:
    """`outputs` are PyTorch's for x.npy."""
    table = bakeprop(f"predict {model} x.npy" + " --probabilities" * probabilities)
    ours = torch.from_numpy(np.loadtxt(io.StringIO(table), delimiter=",", skiprows=1, ndmin=2))
    if probabilities and outputs.shape[1] == 1:
        ours = ours[:, -1:]  # one sigmoid unit gives the second of two classes
    allowed = 2e-5 * float(outputs.norm())
    expect_close("predict", ours, outputs, allowed)
    for exported in exported_outputs(model, np.load("x.npy"), outputs.shape[1]):
        expect_close("the export", torch.from_numpy(exported), outputs, allowed)


def scheduler(run: Run, optimizer: torch.optim.Optimizer) -> Callable[[float], None]:
    """What to call with each epoch's loss."""
    name, given = run.schedule
    warmup = int(given.get("warmup", 0))
    if name == "constant":
        return lambda loss: None
    if name == "plateau":
        return lr_scheduler.ReduceLROnPlateau(optimizer, **given).step
    if name == "step":
        schedule = lr_scheduler.StepLR(optimizer, int(given["every"]), given["factor"])
    else:
        schedule = lr_scheduler.CosineAnnealingLR(optimizer, run.epochs - warmup)
    if warmup:
        ramp = lr_scheduler.LinearLR(optimizer, 1 / (warmup + 1), total_iters=warmup)
        schedule = lr_scheduler.SequentialLR(optimizer, [ramp, schedule], [warmup])
    return lambda loss: schedule.step()


def torch_step(run: Run, model: nn.Module, loss: torch.Tensor) -> None:
    """Leaves the gradients that the optimizer is to see."""
    model.zero_grad()
    loss.backward()
    if run.clip:
        nn.utils.clip_grad_norm_(model.parameters(), run.clip)
    for part in model.children():
        if isinstance(part, nn.Linear | nn.Conv1d | nn.Conv2d) and part.weight.requires_grad:
            part.weight.grad += run.l2 * part.weight.detach()


def torch_train(run: Run, model: nn.Module, x: torch.Tensor, y: torch.Tensor) -> torch.Tensor:
    """Returns each epoch's rate and loss."""
    network = run.network
    optimizer = torch_model.optimizer(network, model)
    end_epoch = scheduler(run, optimizer)
    weights = torch.ones(len(x), dtype=x.dtype)
    if run.balance:
        weights = weights * len(y) / (len(y.unique()) * y.bincount()[y])
    batches = list(torch.arange(len(x)).split(network.batch))
    if len(batches[-1]) == 1 and any(layer.kind == "batch_norm" for layer in network.layers):
        batches.pop()
    y = y.to(x.dtype) if y.is_floating_point() else y
    history = []
    for _ in range(run.epochs):
        total = 0.0
        for rows in batches:
            losses = torch_model.LOSSES[network.loss](model(x[rows]), y[rows], reduction="none")
            loss = (losses.reshape(len(rows), -1).mean(dim=1) * weights[rows]).mean()
            torch_step(run, model, loss)
            optimizer.step()
            total += loss.item() * len(rows) / sum(map(len, batches))
        history.append([optimizer.param_groups[0]["lr"], total])
        end_epoch(total)
    return torch.tensor(history)


def check_training(seed: int) -> None:
    """The truth is PyTorch in float64, and its own float32 run shows what rounding can do."""
    run = draw_run(seed)
    x, y = run.network.teacher_data(run.rows, seed)
    np.save("x.npy", x)
    np.save("y.npy", y)
    Path("net.nn").write_text(run.description())
    torch.manual_seed(seed)
    start = torch_model.Model(run.network)
    save_file(start.state_dict(), "start")
    bakeprop("train net.nn x.npy --labels y.npy --init start --no-shuffle --log log -o model")

    inputs, targets = torch.from_numpy(x), torch.from_numpy(y)
    single, double = copy.deepcopy(start), copy.deepcopy(start).double()
    rounded = torch_train(run, single, inputs, targets)
    history = torch_train(run, double, inputs.double(), targets)
    log = [json.loads(line) for line in Path("log").read_text().splitlines()]
    for column, key in enumerate(["rate", "loss"]):
        theirs = history[:, column]
        allowed = 1e-4 * theirs.norm() + 10 * (rounded[:, column] - theirs).norm()
        expect_close(key, torch.tensor([epoch[key] for epoch in log]), theirs, float(allowed))

    ours = load_file("model")
    names = [name for name in start.state_dict() if not name.endswith("num_batches_tracked")]
    for name in names:
        theirs = double.state_dict()[name]
        change, noise = ((theirs - other.state_dict()[name]).norm() for other in (start, single))
        allowed = 5e-4 * change + 10 * noise + 1e-6 * theirs.norm()
        expect_close(name, ours[name], theirs, float(allowed))

    start.load_state_dict({name: ours[name] for name in names}, strict=False)
    last = run.network.layers[-1].activation
    with torch.no_grad():
        outputs = torch_model.activation(last)(start.eval()(inputs))
    expect_same_outputs("model", outputs, probabilities=last != "linear")


def check_sequential() -> None:
    """Unlabelled layers take an nn.Sequential's tensors in numeric order, 10 coming after 9."""
    Path("net.nn").write_text(
        "input 2x9x8\nconv 5(kernel = 3, padding = 1)\nbatch_norm relu\nmax_pool 2\n"
        "conv 4(kernel = 2, bias = false) gelu\ndense 17\nlayer_norm tanh\ndropout 0.4\n"
        "dense 17 elu\ndense 3 softmax\n"
    )
    torch.manual_seed(0)
    model = nn.Sequential(
        *(nn.Conv2d(2, 5, 3, padding=1), nn.BatchNorm2d(5), nn.ReLU(), nn.MaxPool2d(2)),
        *(nn.Conv2d(5, 4, 2, bias=False), nn.GELU(), nn.Flatten(), nn.Linear(36, 17)),
        *(nn.LayerNorm(17), nn.Tanh(), nn.Dropout(0.4), nn.Linear(17, 17), nn.ELU()),
        *(nn.Linear(17, 3), nn.Softmax(dim=1)),
    )
    x = torch.randn(50, 2, 9, 8)
    np.save("x.npy", x.numpy())
    with torch.no_grad():
        model(3 * x + 1)  # so that the running statistics matter
        save_file(model.state_dict(), "weights")
        bakeprop("import net.nn weights -o model")
        expect_same_outputs("model", model.eval()(x), probabilities=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--count", type=int, default=45)
    options = parser.parse_args()
    checks: dict[str, Callable[[], None]] = {"nn.Sequential": check_sequential}
    for seed in range(options.seed, options.seed + options.count):
        checks[f"seed {seed}"] = partial(check_training, seed)
    torch.set_num_threads(1)
    failures = 0
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ["XDG_CACHE_HOME"] = folder
        for name, check in checks.items():
            try:
                check()
            except Mismatch as mismatch:
                failures += 1
                print(f"{name}: {mismatch}\n{Path('net.nn').read_text()}", flush=True)
    print(f"{len(checks) - failures} of {len(checks)} networks agree with PyTorch")
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
