"""Running an encoder over clips of any length, in bounded memory."""

from collections.abc import Callable, Iterator
from typing import TypeVar

import torch

from howsaid.audio import RATE, Samples, windows
from howsaid.errors import InputError
from howsaid.nets.encoder import WINDOW_SECONDS
from howsaid.parallel import batched

Result = TypeVar("Result")


def by_window(
    work: Callable[[list[Samples]], list[Result]], clips: list[Samples], batch_seconds: float
) -> list[list[Result]]:
    """Apply `work` to batches of windows, and return each clip's results in order."""
    pieces = [windows(clip, WINDOW_SECONDS) for clip in clips]
    batches = batched((window for piece in pieces for window in piece), len, batch_seconds * RATE)
    with torch.inference_mode():
        results = (result for batch in batches for result in _shrinking(work, batch))
        return [[next(results) for _ in piece] for piece in pieces]


def _shrinking(
    work: Callable[[list[Samples]], list[Result]], batch: list[Samples]
) -> Iterator[Result]:
    try:
        yield from work(batch)
        return
    except torch.OutOfMemoryError:
        if len(batch) == 1:
            raise InputError("The GPU has too little free memory for one clip.") from None
    # Outside the handler, whose traceback holds the failed batch's tensors.
    yield from _shrinking(work, batch[: len(batch) // 2])
    yield from _shrinking(work, batch[len(batch) // 2 :])
