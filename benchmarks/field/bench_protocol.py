"""Errors and calibration for labels spent on the field tasks: Anyshot beside the probe."""

from dataclasses import dataclass

from benchmarks.fewshot.protocol import geometric_mean
from benchmarks.field.probe import MPNET, feature_sets, probe_run
from benchmarks.field.protocol import Scores, anyshot_run
from benchmarks.field.tasks import TASKS, TEXT_TASKS, Task, opened
from benchmarks.report import publish

DRAWS = 3
WITHOUT_READER = (MPNET, "sentence-transformers/paraphrase-multilingual-mpnet-base-v2", "tfidf")


@dataclass(frozen=True)
class Result:
    ours: Scores
    without_reader: Scores
    probe: Scores


def best_probe(task: Task) -> Scores:
    runs = (
        Scores.of((probe_run(task, seed, arrays) for seed in range(DRAWS)), task.truth[task.new])
        for arrays in feature_sets(task)
    )
    return min(runs, key=lambda scores: scores.error)


def measure(name: str) -> Result:
    with opened(name) as task:

        def run(encoders: tuple[str, ...] | None) -> Scores:
            runs = (anyshot_run(task, seed, encoders) for seed in range(DRAWS))
            return Scores.of(runs, task.truth[task.new])

        ours, has_reader = run(None), name in TEXT_TASKS and name != "german"
        return Result(ours, run(WITHOUT_READER) if has_reader else ours, best_probe(task))


def publish_all(results: dict[str, Result]) -> None:
    ratios = {
        name: (r.ours.error / r.probe.error, r.without_reader.error / r.probe.error)
        for name, r in results.items()
    }
    header = ["Task", "Macro-F1 at 0 / 16 / 32 / 64 / 128 / 256 labels", "Mean", "Probe"]
    rows = [
        [
            name,
            " / ".join(f"{f1:.0f}" for f1 in r.ours.macro_f1),
            *(f"{100 - scores.error:.1f}" for scores in (r.ours, r.probe)),
            *(f"{ratio:.2f}" for ratio in ratios[name]),
        ]
        for name, r in results.items()
    ]
    means = [f"**{geometric_mean(column):.2f}**" for column in zip(*ratios.values(), strict=True)]
    rows.append(["Geometric mean", "", "", "", *means])
    publish("field-protocol", [*header, "Errors ÷ probe's", "Without Flan-T5"], rows)

    header = ["Task", "Wrong at 0.9, worst budget", "Calibration error", "Probe's"]
    rows = [
        [
            name,
            f"{r.ours.wrong_when_sure.max():.0%}",
            *(f"{scores.calibration_error[2:].mean():.3f}" for scores in (r.ours, r.probe)),
            *(" / ".join(f"{x:.2f}" for x in scores.log_loss[3:]) for scores in (r.ours, r.probe)),
        ]
        for name, r in results.items()
    ]
    ours, probes = (
        sum(getattr(r, side).calibration_error[2:].mean() for r in results.values()) / len(results)
        for side in ("ours", "probe")
    )
    rows.append(["Mean", "", f"**{ours:.3f}**", f"{probes:.3f}", "", ""])
    publish("field-calibration", [*header, "Log loss at 64 / 128 / 256", "Probe's"], rows)


def main() -> None:
    publish_all({name: measure(name) for name in TASKS})
