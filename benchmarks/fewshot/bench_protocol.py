"""Errors for labels spent: `auto` beside `paper` and the peer."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import product

import numpy as np

from anyshot.numerics.arrays import FloatArray
from benchmarks.data import FEW_SHOT_SETS, Dataset, load
from benchmarks.fewshot.paper_tasks import READINGS
from benchmarks.fewshot.peer import best_in_hindsight, peer_errors
from benchmarks.fewshot.protocol import (
    POOLS,
    ROUNDS,
    Draw,
    calibration_error,
    geometric_mean,
    ratio,
    score,
)
from benchmarks.report import RESULTS, publish

DRAWS = 10
METHODS = ("auto", "paper", "peer")
BUDGETS = np.arange(1, ROUNDS + 1)


@dataclass(frozen=True)
class Result:
    """Means over the draws of one kind of pool."""

    errors: dict[str, FloatArray]
    """By method, (ROUNDS,) percent of the pool left wrong."""
    outside: dict[str, float]
    """By method, percent wrong outside the pool after the last round."""
    calibration: FloatArray
    """`auto`'s, with 3 random shots a class, then 3 and 6 as suggested, on all draws together."""
    readings: dict[str, float]
    """`paper`'s score under each reading of Eq. 3. Its other figures are those of the stronger."""

    def ratio_to(self, method: str) -> float:
        return float(ratio(score(self.errors["auto"]), score(self.errors[method])))

    @property
    def labels_needed(self) -> float:
        """How many a class `auto` needs for `paper`'s final error, between rounds by a line."""
        falling = np.minimum.accumulate(self.errors["auto"])
        return float(np.interp(-self.errors["paper"][-1], -falling, BUDGETS, right=np.inf))


def measure(draws: Iterable[Draw]) -> Result:
    errors: dict[str, list] = {method: [] for method in ("auto", "peer", *READINGS)}
    outside: dict[str, list] = {method: [] for method in ("auto", *READINGS)}
    claims = []
    for draw in draws:
        fits = {reading: list(draw.rounds("paper", reading)) for reading in READINGS}
        fits["auto"] = list(draw.rounds("auto"))
        for method, rounds in fits.items():
            errors[method].append([draw.left_wrong(fit) for fit in rounds])
            outside[method].append(draw.wrong_outside(rounds[-1]))
        errors["peer"].append(peer_errors(draw))
        judged = (draw.auto(draw.random_shots(3)), fits["auto"][2], fits["auto"][-1])
        claims.append(
            [(f.distributions(f.supervision.pool), draw.truth[f.supervision.pool]) for f in judged]
        )
    means = {method: np.mean(errors[method], axis=0) for method in outside}
    readings = {reading: float(score(means[reading])) for reading in READINGS}
    reported = {"auto": "auto", "paper": min(readings, key=readings.__getitem__)}
    return Result(
        {method: means[name] for method, name in reported.items()}
        | {"peer": best_in_hindsight(np.array(errors["peer"]))},
        {method: float(np.mean(outside[name])) for method, name in reported.items()},
        np.array(
            [
                calibration_error(*map(np.concatenate, zip(*stage, strict=True)))
                for stage in zip(*claims, strict=True)
            ]
        ),
        readings,
    )


def publish_errors(name: str, results: dict[tuple[str, str], Result]) -> None:
    header = ["Set", "Pool", *METHODS, "auto ÷ paper", "auto ÷ peer"]
    rows = [
        [
            *case,
            *(" / ".join(f"{e:.1f}" for e in result.errors[method][1::2]) for method in METHODS),
            *(f"{result.ratio_to(method):.2f}" for method in METHODS[1:]),
        ]
        for case, result in results.items()
    ]
    means = [
        geometric_mean([r.ratio_to(method) for r in results.values()]) for method in METHODS[1:]
    ]
    publish(name, header, [*rows, ["Geometric mean", *[""] * 4, *(f"**{m:.2f}**" for m in means)]])


def publish_details(name: str, results: dict[tuple[str, str], Result]) -> None:
    header = ["Set", "Pool", "Labels a class", "Outside: auto", "Outside: paper"]
    header += ["ECE, 3 random", "ECE, 3 suggested", "ECE, 6 suggested"]
    header += [f"paper's score, {reading}" for reading in READINGS]
    rows = [
        [
            *case,
            f"{result.labels_needed:.1f}",
            *(f"{wrong:.1f}" for wrong in result.outside.values()),
            *(f"{error:.3f}" for error in result.calibration),
            *(f"{value:.1f}" for value in result.readings.values()),
        ]
        for case, result in results.items()
    ]
    publish(name, header, rows)


def plot(results: dict[tuple[str, str], Result]) -> None:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    figure = Figure(figsize=(10, 5), layout="constrained")
    grid = figure.subplots(len(POOLS), len(FEW_SHOT_SETS), sharex=True, sharey=True)
    for axes, (case, result) in zip(grid.T.flat, results.items(), strict=True):
        for method, style in zip(METHODS, ("o-", "s--", "^:"), strict=True):
            axes.plot(BUDGETS, result.errors[method], style, label=method, markersize=4)
        axes.set(title=", ".join(case), yscale="log", xticks=BUDGETS)
        axes.set_yticks([0.5, 1, 2, 5, 10, 20, 50], ["0.5", "1", "2", "5", "10", "20", "50"])
        axes.minorticks_off()
        axes.grid(alpha=0.3)
    grid[0, 0].legend()
    figure.supxlabel("Labels a class")
    figure.supylabel("Percent of the pool left wrong")
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "anyshot"}):
        figure.savefig(RESULTS / "fewshot-protocol.svg", metadata={"Date": None})


def run(name: str, sets: Iterable[Dataset], n_draws: int) -> dict[tuple[str, str], Result]:
    results = {
        (data.name, pool): measure(Draw.of(data, pool, seed) for seed in range(n_draws))
        for data, pool in product(sets, POOLS)
    }
    publish_errors(name, results)
    publish_details(f"{name}-details", results)
    return results


def main() -> None:
    plot(run("fewshot-protocol", map(load, FEW_SHOT_SETS), DRAWS))
