"""Running a model of any architecture no further than one of its blocks."""

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

import torch
from torch import nn

from anyshot.encoders.pretrained.batching import Tensors

Blocks = Sequence[torch.Tensor]
"""What each block of a model gave, in their order."""
Forward = Callable[[Tensors], Blocks]


class _DeepEnoughError(Exception):
    """Leaves a model's forward pass."""


def stopping_early(model: nn.Module, whole: Forward, depth: int, example: Tensors) -> Forward:
    """`whole`, which runs `model`, but stopped once its first `depth` blocks have run.

    A trial on the example shows which modules give the very tensors that the model reports. Where
    none does, the whole model runs, so the results are the same in any case.
    """
    calls: list[tuple[nn.Module, Any]] = []
    with torch.inference_mode(), _watching(model.modules(), lambda *call: calls.append(call)):
        reported = whole(example)[:depth]
    # Of nested modules that give one tensor, the outermost ends last.
    givers = {id(output): module for module, output in calls}
    blocks = [givers[id(state)] for state in reported if id(state) in givers]
    if len(blocks) < depth or sum(module in blocks for module, _ in calls) != depth:
        return whole

    def first_blocks(inputs: Tensors) -> Blocks:
        # The exporter cannot follow an exception, and drops what no output needs by itself.
        if torch.compiler.is_exporting():
            return whole(inputs)
        states: list[torch.Tensor] = []

        def keep(_: nn.Module, output: torch.Tensor) -> None:
            states.append(output)
            if len(states) == depth:
                raise _DeepEnoughError

        with suppress(_DeepEnoughError), _watching(blocks, keep):
            whole(inputs)
        return states

    return first_blocks


@contextmanager
def _watching(
    modules: Iterable[nn.Module], see: Callable[[nn.Module, Any], None]
) -> Iterator[None]:
    """Shows `see` each module's first output, on this thread alone: others share the model."""
    thread = threading.get_ident()

    def hook(module: nn.Module, _: Any, output: Any) -> None:
        if threading.get_ident() == thread:
            see(module, output[0] if isinstance(output, tuple) else output)

    with ExitStack() as hooks:
        for module in modules:
            hooks.enter_context(module.register_forward_hook(hook))
        yield
