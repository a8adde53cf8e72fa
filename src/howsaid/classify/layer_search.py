"""Choosing an encoder's layers and pooling on inner folds.

Each candidate is scored by a least-squares machine, whose held-out scores for all folds come from
one matrix inverse. The SVM's own settings are then searched for the winner alone.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from howsaid.arrays import Array, layers_among
from howsaid.classify.machine import Setting
from howsaid.classify.probability import fit_pool
from howsaid.classify.svm import held_out_scores
from howsaid.classify.views import Scaler, Source
from howsaid.metrics import balanced_weights, log_loss, ua

_SCREEN = Setting("linear", "squared", 2, balanced=True)


class Candidate(NamedTuple):
    layers: list[str]
    poolings: list[str]
    loss: float
    ua: float


def rank_layers(source: Source, y: Array, classes: int, folds: Array) -> list[Candidate]:
    """Single layers and runs of neighbours, by mean and by mean with sd. The best comes first."""
    layers = [str(layer) for layer in layers_among(source.columns)]
    running = {}
    for pooling in ("mean", "sd"):
        blocks = (source.blocks(f"{pooling}_{layer}") for layer in layers)
        running[pooling] = np.stack([Scaler.fit(block)(block) for block in blocks])
        np.cumsum(running[pooling], axis=0, out=running[pooling])
    candidates = []
    for start, stop in runs(len(layers)):
        gram = np.zeros((len(y), len(y)), np.float32)
        for count, pooling in enumerate(running, 1):
            x = running[pooling][stop - 1] - (running[pooling][start - 1] if start else 0)
            x = Scaler.fit(x)(x)
            gram += x @ x.T / x.shape[1]
            scores = held_out_scores(gram / count, y, classes, folds, _SCREEN)
            weights = balanced_weights(y)
            probabilities = softmax(scores * fit_pool(scores[None], y, weights), axis=1)
            loss = log_loss(y, probabilities, weights=weights)
            candidates.append(
                Candidate(layers[start:stop], list(running)[:count], loss, ua(y, scores.argmax(1)))
            )
    return sorted(candidates, key=lambda candidate: candidate.loss)


def runs(count: int) -> list[tuple[int, int]]:
    """Every layer; runs of a quarter, a half and three quarters, overlapping; and all layers.

    >>> runs(3)
    [(0, 1), (0, 2), (0, 3), (1, 2), (1, 3), (2, 3)]
    """
    found = set()
    for width in {1, *(max(1, round(count * quarters / 4)) for quarters in range(1, 5))}:
        starts = range(count - width, -1, -(1 if width == 1 else max(1, count // 6)))
        found |= {(start, start + width) for start in (0, *starts)}
    return sorted(found)
