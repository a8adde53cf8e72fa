"""Measuring the time and the memory of a command, or of a function in a process of its own."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from multiprocessing import get_context
from pathlib import Path
from typing import Any, NamedTuple
from unittest.mock import patch

import psutil

Run = Callable[[], Any]
_SAMPLE_SECONDS, _LONG_SECONDS = 0.25, 20


class Cost(NamedTuple):
    seconds: float
    gigabytes: float
    result: Any = None

    def then(self, other: "Cost") -> "Cost":
        return Cost(self.seconds + other.seconds, max(self.gigabytes, other.gigabytes))


def of_command(command: Sequence[object], folder: Path) -> Cost:
    """Wall time, and the most that all its processes held at once."""
    began, peak = time.perf_counter(), 0
    process = psutil.Popen(list(map(str, command)), cwd=folder, stdout=sys.stderr)
    while process.poll() is None:
        with suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(member.memory_info().rss for member in family))
        with suppress(psutil.TimeoutExpired):
            process.wait(_SAMPLE_SECONDS)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    return Cost(time.perf_counter() - began, peak / 1e9)


def of_function(prepare: Callable[[], Run], runs: int = 3) -> Cost:
    """The median time of what `prepare` returns. Imports and `prepare` itself are not timed.

    What takes longer than `_LONG_SECONDS` is run once.
    """
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(_timed, prepare, runs).result()


def of_torch_peer(prepare: Callable[[], Run]) -> Cost:
    """With torch as it comes: importing howsaid turns its huge pages on."""
    with patch.dict(os.environ, THP_MEM_ALLOC_ENABLE="0"):
        return of_function(prepare)


def median(costs: Sequence[Cost]) -> Cost:
    seconds = statistics.median(cost.seconds for cost in costs)
    return Cost(seconds, max(cost.gigabytes for cost in costs), costs[0].result)


def compared(work: str, ours: Cost, peer: Cost, agreement: str) -> dict[str, Any]:
    return {
        "work": work,
        "ours, s": ours.seconds,
        "peer, s": peer.seconds,
        "ratio": peer.seconds / ours.seconds,
        "ours, GB": ours.gigabytes,
        "peer, GB": peer.gigabytes,
        "agreement": agreement,
    }


def _timed(prepare: Callable[[], Run], runs: int) -> Cost:
    run, costs = prepare(), []
    for _ in range(runs):
        began = time.perf_counter()
        result = run()
        seconds = time.perf_counter() - began
        costs.append(Cost(seconds, _peak_gigabytes(), result))
        if seconds > _LONG_SECONDS:
            break
    return median(costs)


def _peak_gigabytes() -> float:
    """Of this process alone: `getrusage` would count the one that started it."""
    status = Path("/proc/self/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) * 1024 / 1e9
