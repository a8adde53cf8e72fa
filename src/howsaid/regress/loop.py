"""Adam on the CCC loss, keeping the best epoch on dev. Each step is seeded, so it resumes."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor
from tqdm import tqdm

from howsaid.config.subjects import Training
from howsaid.errors import InputError
from howsaid.files import atomic

SAVE_SECONDS = 60

Forward = Callable[[list[int], bool], Tensor]  # Rows, and whether dropout is on.
Steps = Callable[[list[int]], list[list[int]]]


def concordance(truth: Tensor, prediction: Tensor) -> Tensor:
    """CCC for each column."""
    covariance = ((truth - truth.mean(0)) * (prediction - prediction.mean(0))).mean(0)
    spread = truth.var(0, correction=0) + prediction.var(0, correction=0)
    return 2 * covariance / (spread + (truth.mean(0) - prediction.mean(0)) ** 2 + 1e-12)


def backward(forward: Forward, parts: list[list[int]], truth: Tensor, seed: int) -> float:
    """Accumulate the gradient of 1 - CCC over a whole batch, a part at a time.

    CCC is not a sum over clips, so adding the parts' own losses would train on something else.
    All parts but the last are first run without a graph, then again with the same dropout.
    """

    def run(number: int) -> Tensor:
        torch.manual_seed(seed + number)
        return forward(parts[number], True)

    with torch.no_grad():
        early = [run(number) for number in range(len(parts) - 1)]
    early = [outputs.requires_grad_() for outputs in early]
    loss = 1 - concordance(truth, torch.cat([*early, run(len(early))])).mean()
    loss.backward()
    for number, outputs in enumerate(early):
        run(number).backward(outputs.grad)
    return loss.item()


def optimise(
    forward: Forward,
    steps: Steps,
    parameters: dict[str, Tensor],
    truth: Tensor,
    sides: tuple[list[int], list[int]],
    settings: Training,
    seed: int,
    saved: Path,
) -> list[dict[str, Any]]:
    """Leave `parameters` at their best epoch, and return each epoch's loss and dev scores."""
    train, dev = sides
    optimiser = torch.optim.Adam(parameters.values(), settings.learning_rate, fused=True)
    state: dict[str, Any] = {"step": 0, "losses": [], "curve": [], "best": None}
    if saved.exists():
        state = torch.load(saved, map_location="cpu", weights_only=True)
        if "optimiser" in state:
            _assign(parameters, state.pop("current"))
            optimiser.load_state_dict(state.pop("optimiser"))
    size = settings.batch_size
    per_epoch = max(1, len(train) // size + (len(train) % size > size // 4))  # No tiny last batch.
    todo, due = range(state["step"], settings.epochs * per_epoch), time.monotonic() + SAVE_SECONDS
    for step in tqdm(todo, "training", unit="step", delay=5, mininterval=5):
        epoch, position = divmod(step, per_epoch)
        order = np.random.default_rng([seed, epoch]).permutation(train)
        rows = order[position * size :][:size].tolist()
        optimiser.zero_grad()
        step_seed = int(np.random.default_rng([seed, epoch, position]).integers(2**31))
        state["losses"].append(backward(forward, steps(rows), truth[rows], step_seed))
        optimiser.step()
        state["step"] = step + 1
        if position == per_epoch - 1:
            with torch.no_grad():
                scores = concordance(truth[dev], torch.cat([forward(p, False) for p in steps(dev)]))
            _close_epoch(state, scores, parameters)
        if time.monotonic() > due:
            began = time.monotonic()
            _save(
                state | {"current": _copied(parameters), "optimiser": optimiser.state_dict()}, saved
            )
            due = time.monotonic() + max(SAVE_SECONDS, 20 * (time.monotonic() - began))
    if todo:
        _save(state, saved)  # The finished state makes the same training free next time.
    _assign(parameters, state["best"])
    return state["curve"]


def _close_epoch(state: dict[str, Any], scores: Tensor, parameters: dict[str, Tensor]) -> None:
    if not scores.isfinite().all():
        raise InputError("Training diverged. Lower learning_rate, or set precision: exact.")
    if all(np.mean(scores.tolist()) > np.mean(epoch["dev"]) for epoch in state["curve"]):
        state["best"] = _copied(parameters)
    state["curve"].append({"loss": float(np.mean(state["losses"])), "dev": scores.tolist()})
    state["losses"] = []


def _copied(parameters: dict[str, Tensor]) -> dict[str, Tensor]:
    return {name: tensor.detach().to("cpu", copy=True) for name, tensor in parameters.items()}


def _assign(parameters: dict[str, Tensor], values: dict[str, Tensor]) -> None:
    with torch.no_grad():
        for name, tensor in parameters.items():
            tensor.copy_(values[name])


def _save(state: dict[str, Any], path: Path) -> None:
    with atomic(path) as partial, partial.open("wb") as file:
        torch.save(state, file)
