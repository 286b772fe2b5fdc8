"""Both methods and ESZSL on the proposed splits of CUB and AwA."""

import numpy as np

from anyshot.numerics.arrays import FloatArray
from benchmarks.report import publish
from benchmarks.zeroshot.eszsl import eszsl
from benchmarks.zeroshot.tasks import SETS, Task

SEEDS = range(3)


def measure(task: Task, method: str, use_pool: bool, seed: int) -> list[float]:
    if method == "ESZSL":
        x = task.joined(use_pool=False).matrix
        scores = x @ eszsl(x, task.supervision, seed)
    else:
        scores = task.scores(task.fit(method, use_pool=use_pool, seed=seed))
    own_pool = mixed_pool = task.among_unseen(scores)
    if use_pool:
        own = task.unseen_pool()
        own_pool = own.among_unseen(own.scores(own.fit(use_pool=True, seed=seed)))
    return [own_pool, mixed_pool, *task.among_all(scores)]


def spread(values: FloatArray) -> str:
    return f"{values.mean():.1f} ({values.min():.1f} to {values.max():.1f})"


def main() -> None:
    rows = []
    for name in SETS:
        task = Task.load(name)
        for method, use_pool in [
            ("paper", False),
            ("ESZSL", False),
            ("auto", False),
            ("auto", True),
        ]:
            runs = np.array([measure(task, method, use_pool, seed) for seed in SEEDS]).T
            mixed, seen, unseen = (f"{values.mean():.1f}" for values in runs[1:4])
            label = f"{method}, {'with the' if use_pool else 'no'} pool"
            mixed = mixed if use_pool else ""
            rows.append([name, label, spread(runs[0]), mixed, seen, unseen, spread(runs[4])])
    header = ["Set", "Method", "Among unseen", "The same, mixed pool", "Seen", "Unseen", "Harmonic"]
    publish("zeroshot-accuracy", header, rows)
