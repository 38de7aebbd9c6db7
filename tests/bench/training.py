"""Sections that time epochs. Speeds are in thousands of samples a second."""

import math
import os
import shutil
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from random import Random
from statistics import geometric_mean, median

from tests.bench.machine import EPOCHS, confined_to, instruction_sets, measure, peak, round_trip
from tests.bench.report import bar_chart, print_table, thousands, times, verdict
from tests.bench.session import Session
from tests.bench.workloads import CONVOLUTIONAL, WORKLOADS, Workload, random_workload

PEERS = {"jax": "JAX", "torch": "PyTorch", "sklearn": "scikit-learn"}
ROUNDS = 3


def in_turns(*timers: Callable[[], float]) -> list[float]:
    """The best speed of each. They take turns, so that slow spells fall on all alike."""
    rounds = [[timer() for timer in timers] for _ in range(ROUNDS)]
    return [max(speeds) for speeds in zip(*rounds, strict=True)]


def share_of_peak(workload: Workload, speed: float, isa: str = "native") -> float:
    return speed * workload.flops() / peak(isa)


def with_statement(workload: Workload, statement: str) -> Workload:
    return replace(workload, network=replace(workload.network, statements=(statement,)))


def peaks(session: Session) -> None:
    rows = ([isa, f"{peak(isa) / 1e9:.1f}"] for isa in instruction_sets())
    print_table("One core's peak", "Instructions | GFLOP/s", rows)


def compare(
    session: Session, title: str, chosen: list[Workload], peers: list[str], enough: float
) -> dict[str, dict[str, float]]:
    """A workload's target is a multiple of the first peer, or else `enough` of the peak."""
    speeds, rows = {}, []
    for workload in chosen:
        timers = (partial(session.peer_speed, peer, workload) for peer in peers)
        ours, *others = in_turns(partial(session.speed, workload), *timers)
        theirs = {PEERS[peer]: speed for peer, speed in zip(peers, others, strict=True)}
        speeds[workload.name] = {"bakeprop": ours, **theirs}
        ratios, share = [ours / speed for speed in theirs.values()], share_of_peak(workload, ours)
        met = verdict(f"{workload.target}×", ratios[0] / workload.target, share / enough)
        figures = map(thousands, speeds[workload.name].values())
        rows.append([workload.name, *figures, *map(times, ratios), f"{share:.0%}", met])
    names = [PEERS[peer] for peer in peers]
    header = ["Workload", "bakeprop", *names, *(f"÷ {name}" for name in names), "Of peak"]
    target = f"Target (× {names[0]}, or {enough:.0%} of peak)"
    print_table(f"{title}, in thousands of samples a second", " | ".join([*header, target]), rows)
    return speeds


def workloads(session: Session) -> None:
    speeds = compare(session, "One core", session.chosen(WORKLOADS), list(PEERS), 0.88)
    if not session.alone and not session.only:
        chart = bar_chart("Training on one core, in thousands of samples a second", speeds)
        (session.folder / "performance.svg").write_text(chart)
        print(f"The chart is {os.path.relpath(session.folder / 'performance.svg')}.\n")


def convolutions(session: Session) -> None:
    compare(session, "Convolutions", session.chosen(CONVOLUTIONAL), ["torch", "jax"], 0.8)


def bf16(session: Session) -> None:
    if "bf16" not in instruction_sets():
        print("bf16 is skipped: this CPU lacks AVX-512 BF16.\n")
        return
    rows = []
    for workload in session.chosen(WORKLOADS):
        f32, ours, jax = in_turns(
            partial(session.speed, workload),
            partial(session.speed, with_statement(workload, "precision bf16")),
            partial(session.peer_speed, "jax", workload),
        )
        share, target = share_of_peak(workload, ours, "bf16"), workload.bf16_target
        met = verdict(f"{target}×", ours / jax / target, share / 0.88) if target else ""
        ratios = [times(ours / f32), times(ours / jax), f"{share:.0%}"]
        rows.append([workload.name, thousands(ours), *ratios, met])
    print_table("bf16", "Workload | bf16 | ÷ f32 | ÷ JAX | Of bf16 peak | Target", rows)


def random_networks(session: Session) -> None:
    random = Random(session.seed)
    results = []
    for workload in (random_workload(random) for _ in range(30)):
        ours, jax = in_turns(
            partial(session.speed, workload), partial(session.peer_speed, "jax", workload)
        )
        row = [workload.name, thousands(ours), thousands(jax), times(ours / jax)]
        results.append((ours / jax, [*row, f"{share_of_peak(workload, ours):.0%}"]))
    ratios, rows = zip(*sorted(results), strict=True)
    title = f"Random networks from seed {session.seed}, worst first"
    print_table(title, "Network | bakeprop | JAX | ÷ JAX | Of peak", rows)
    if not any(map(math.isnan, ratios)):
        mean = geometric_mean(ratios)
        print(f"The geometric mean is {times(mean)} JAX ({verdict('2×', mean / 2)}),")
        print(f"and the worst is {times(ratios[0])} ({verdict('1×', ratios[0])}).\n")


def targets(session: Session) -> None:
    isas = [isa for isa in instruction_sets() if isa != "bf16"] + ["generic", "scalar"]

    def cell(workload: Workload, isa: str) -> str:
        [speed] = in_turns(partial(session.speed, workload, "--isa", isa))
        if isa in ("generic", "scalar"):
            return thousands(speed)
        return f"{thousands(speed)} ({share_of_peak(workload, speed, isa):.0%})"

    chosen = session.chosen(WORKLOADS, "textbook", "deep", "wide")
    rows = ([workload.name, *(cell(workload, isa) for isa in isas)] for workload in chosen)
    print_table("--isa, with the share of its own peak", " | ".join(["Workload", *isas]), rows)


def compilers(session: Session) -> None:
    if not (shutil.which("gcc") and shutil.which("clang-22")):
        print("The compilers are skipped: gcc or clang-22 is not installed.\n")
        return

    def row(workload: Workload) -> list[str]:
        gcc, clang = in_turns(
            *(partial(session.speed, workload, CC=name, cores=1) for name in ("gcc", "clang-22"))
        )
        met = verdict("within 10%", min(gcc, clang) / max(gcc, clang) / 0.9)
        return [workload.name, thousands(gcc), thousands(clang), times(clang / gcc), met]

    header = "Workload | gcc | clang | clang ÷ gcc | Target"
    print_table("Compilers", header, map(row, session.chosen(WORKLOADS)))


def features(session: Session) -> None:
    def with_hidden(workload: Workload, activation: str) -> Workload:
        *hidden, last = workload.network.layers
        hidden = [replace(h, activation=activation) if h.kind == "dense" else h for h in hidden]
        return replace(workload, network=replace(workload.network, layers=(*hidden, last)))

    def ratio(changed: Workload, plain: Workload) -> str:
        after, before = in_turns(partial(session.speed, changed), partial(session.speed, plain))
        return times(after / before)

    def row(workload: Workload) -> list[str]:
        cells = [workload.name]
        for statement in ("clip 1", "l2 0.0001", "balance classes"):
            applies = "classes" not in statement or workload.network.loss == "cross_entropy"
            cells.append(ratio(with_statement(workload, statement), workload) if applies else "")
        own = with_statement(
            with_hidden(workload, "own"), "define activation own(x) = x * sigmoid(x)"
        )
        return [*cells, ratio(own, with_hidden(workload, "silu"))]

    header = "Workload | `clip` | `l2` | `balance` | A user's `silu` ÷ the built-in"
    chosen = session.chosen(WORKLOADS, "textbook", "mnist")
    print_table("Speed with a feature over speed without", header, map(row, chosen))


def cores(session: Session) -> None:
    if len(os.sched_getaffinity(0)) < 2:
        print("Two cores are skipped: this process may use only one.\n")
        return
    wanted = {"mnist": 1.4, "deep": 1.6, "wide": 1.8}

    def alone(workload: Workload, core: int) -> float:
        with confined_to(core):
            return session.speed(workload)

    # A virtual machine's cores move about and change speed, each on its own. So a round times
    # two cores between each of them alone, and its gain is over their mean.
    def one_round(workload: Workload) -> tuple[float, float, float, float]:
        first, second = sorted(os.sched_getaffinity(0))[-2:]
        before, two = alone(workload, first), session.speed(workload, cores=2)
        after = alone(workload, second)
        return max(before, after), two, 2 * two / (before + after), round_trip()

    def row(workload: Workload) -> list[str]:
        ones, twos, gains, trips = zip(*(one_round(workload) for _ in range(15)), strict=True)
        peers = (partial(session.peer_speed, peer, workload, cores=2) for peer in ("jax", "torch"))
        speeds = map(thousands, [max(ones), max(twos), *in_turns(*peers)])
        target = wanted.get(workload.name, 1)
        judged = (
            f"{times(gain)} ({verdict(f'{target}×', gain / target)})"
            for gain in (max(twos) / max(ones), median(gains))
        )
        ranges = f"{min(gains):.2f} to {max(gains):.2f}", f"{min(trips):.0f} to {max(trips):.0f}"
        return [workload.name, *speeds, *judged, *ranges]

    header = "Workload | One core | Two cores | JAX on two | PyTorch on two | Two ÷ one"
    rows = map(row, session.chosen(WORKLOADS + CONVOLUTIONAL, *wanted))
    print_table("Two cores", f"{header} | Median round | All rounds | Round trip, ns", rows)


def ranks(session: Session) -> None:
    if not shutil.which("mpirun"):
        print("MPI is skipped: mpirun is not installed.\n")
        return

    def row(workload: Workload) -> list[str]:
        trainer = session.scratch / "trainer"
        session.bakeprop(["build", session.description(workload), "--mpi", "-o", trainer], 2)
        arguments = session.training_arguments(workload, workload.rows(), EPOCHS)
        launch = ["mpirun", "--allow-run-as-root", "--oversubscribe", "-n", "2"]
        measure([*launch, trainer, "train", *arguments, "--threads", "1"], cores=2)
        two, one = session.logged_speed(workload), session.speed(workload)
        return [workload.name, thousands(one), thousands(two), times(two / one)]

    def with_batch(workload: Workload, batch: int) -> Workload:
        network = replace(workload.network, batch=batch)
        return Workload(f"{workload.name}, batch {batch}", network)

    chosen = session.chosen(WORKLOADS, "deep", "wide")
    batches = [with_batch(w, batch) for w in chosen for batch in (w.network.batch, 2048)]
    print_table("MPI", "Workload | One process | Two ranks | Two ÷ one", map(row, batches))
