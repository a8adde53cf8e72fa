"""Spreading batches of work over the cores that a job was given."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

from joblib import Parallel, delayed

Item = TypeVar("Item")
Result = TypeVar("Result")


def spread(
    work: Callable[[Item], Result], items: Sequence[Item], *, workers: int, threads: bool = False
) -> Iterator[Result]:
    """Yield `work(item)` in order. Use `threads` for work that releases the interpreter lock."""
    pool = Parallel(
        n_jobs=max(1, min(workers, len(items))),
        backend="threading" if threads else "loky",
        return_as="generator",
        batch_size=1,
    )
    yield from pool(delayed(work)(item) for item in items)


def batched(items: Iterable[Item], size: Callable[[Item], float], most: float) -> list[list[Item]]:
    """Cut items into runs whose sizes sum to at most `most`; a larger item stands alone.

    >>> batched([1, 2, 5, 1], float, 3)
    [[1, 2], [5], [1]]
    """
    batches: list[list[Item]] = []
    room = 0.0
    for item in items:
        if not batches or size(item) > room:
            batches.append([])
            room = most
        batches[-1].append(item)
        room -= size(item)
    return batches
