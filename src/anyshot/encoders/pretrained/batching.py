"""Running a model in batches that fit the memory."""

import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Protocol

import torch

from anyshot.encoders.pretrained.devices import is_out_of_memory
from anyshot.encoders.pretrained.pieces import Piece, by_sample, passes
from anyshot.errors import AnyshotError
from anyshot.numerics.arrays import Arrays

Tensors = dict[str, torch.Tensor]


class Tower(Protocol):
    """A model with its preprocessing."""

    batch: int
    """How many samples are prepared at a time."""
    characters: float
    """And how long they may be together, so that progress is told every few seconds."""
    budget: int
    """How many input values one pass through the model takes."""
    side: int | None

    def prepare(self, samples: list[Any], /) -> list[Piece]: ...

    def forward(self, inputs: Tensors) -> Tensors:
        """(n_pieces, dims) float32 by layer."""


_Done = tuple[list[Piece], Tensors]
"""Some pieces, and their features by layer."""


class Batcher:
    """Runs a tower on pieces, as many at once as its budget and the memory allow."""

    def __init__(self, tower: Tower, device: torch.device, split: bool) -> None:
        self.tower, self.device, self.split = tower, device, split
        self.budget = tower.budget
        self._turn = threading.Lock()

    def run(self, pieces: Sequence[Piece]) -> Arrays:
        """Each sample's features by layer: the weighted mean over its pieces."""
        with self._turn:
            results = self._run_passes(pieces)
        done = [part for result in results for part in result]
        layers = {name: torch.cat([part[name] for _, part in done]).cpu() for name in done[0][1]}
        ordered = [piece for some, _ in done for piece in some]
        return by_sample(ordered, {name: rows.numpy() for name, rows in layers.items()})

    def _run_passes(self, pieces: Sequence[Piece]) -> list[list[_Done]]:
        """With `split`, two at a time on half the cores each, so that none waits for Python."""
        threads = torch.get_num_threads()
        if not self.split or threads % 2 or len(pieces) < 2:
            return [self._run_pass(some) for some in passes(pieces, self.budget)]
        half = sum(piece.size for piece in pieces) // 2 + 1
        try:
            with ThreadPoolExecutor(
                2, initializer=torch.set_num_threads, initargs=(threads // 2,)
            ) as pool:
                return list(pool.map(self._run_pass, passes(pieces, min(self.budget, half))))
        finally:
            # The setting is also what any later thread starts with.
            torch.set_num_threads(threads)

    def _run_pass(self, pieces: list[Piece]) -> list[_Done]:
        with torch.inference_mode():
            return list(self._run_alike(pieces))

    def _run_alike(self, pieces: list[Piece]) -> Iterator[_Done]:
        """All at once, unless the memory runs out."""
        size = pieces[0].size
        while pieces:
            some = pieces[: max(self.budget // size, 1)]
            try:
                inputs = {
                    name: torch.stack([torch.as_tensor(p.inputs[name]) for p in some]).to(
                        self.device
                    )
                    for name in some[0].inputs
                }
                yield some, self.tower.forward(inputs)
                pieces = pieces[len(some) :]
            except (RuntimeError, MemoryError) as error:
                if not is_out_of_memory(error):
                    raise
                if len(some) == 1:
                    raise AnyshotError(
                        f"One sample does not fit in the memory of {self.device}.\n"
                        "Close other programs, or choose another device or a smaller encoder."
                    ) from error
                self.budget = len(some) // 2 * size


def inner_blocks(
    blocks: Sequence[torch.Tensor], quarters: Sequence[int]
) -> dict[int, torch.Tensor]:
    """The blocks that lie these quarters of the way through the model, counted from 1."""
    numbers = sorted({(len(blocks) * quarter + 1) // 4 for quarter in quarters} - {0, len(blocks)})
    return {number: blocks[number - 1] for number in numbers}


def lanes(device: torch.device) -> int:
    """How much work it takes to fill the device. On a CPU, more only spills out of its caches."""
    return {"cpu": max(torch.get_num_threads() // 2, 1), "cuda": 8}.get(device.type, 4)
