"""The ensemble paper's fusion rules. Input is (member, clip, class); output is (clip, class)."""

import numpy as np

from howsaid.arrays import Array
from howsaid.errors import InputError, choices
from howsaid.metrics import balanced_weights, uncertainty
from howsaid.systems import PAPER_RULES

THRESHOLDS = np.arange(11, 91) / 100


def fuse(probabilities: Array, rule: str, *, threshold: float | None = None) -> Array:
    """Fuse members' probabilities. With u a member's normalised entropy for a clip:

    mean, max  the mean, or the rescaled maximum, for each class
    ul         the member with the lowest u
    ut         ul where that u is at most `threshold`, else mean
    uw         weighted by 1 / u; members with u = 0 share all the weight
    cw         weighted by 1 - u; the mean where every u is 1

    >>> fuse(np.array([[[0.9, 0.1]], [[0.4, 0.6]]]), "ul").tolist()
    [[0.9, 0.1]]
    """
    probabilities = np.asarray(probabilities, float)
    if probabilities.ndim != 3 or not np.allclose(probabilities.sum(2), 1, atol=1e-3):
        raise InputError("give probabilities as (member, clip, class), each clip's summing to 1")
    if rule == "max":
        highest = probabilities.max(0)
        return highest / highest.sum(1, keepdims=True)
    weights = _weights(uncertainty(probabilities), rule, threshold)
    return np.einsum("mc,mck->ck", weights / weights.sum(0), probabilities)


def best_threshold(probabilities: Array, y: Array) -> float:
    """The lowest of the paper's thresholds that gives ut its best UA on these clips."""
    lowest = uncertainty(probabilities).min(0)
    by_ul, by_mean = (fuse(probabilities, rule).argmax(1) == y for rule in ("ul", "mean"))
    gain = balanced_weights(y) * (by_ul.astype(float) - by_mean)
    return float(THRESHOLDS[np.round((lowest <= THRESHOLDS[:, None]) @ gain, 9).argmax()])


def _weights(u: Array, rule: str, threshold: float | None) -> Array:
    lowest = (np.arange(len(u))[:, None] == u.argmin(0)).astype(float)
    match rule:
        case "mean":
            return np.ones_like(u)
        case "ul":
            return lowest
        case "ut":
            if threshold is None:
                raise InputError("ut needs a threshold")
            return np.where(u.min(0) <= threshold, lowest, 1)
        case "uw":
            return 1 / np.maximum(u, 1e-300)
        case "cw":
            return np.maximum(1 - u, 1e-300)
    raise InputError(f"There is no rule {rule!r}. {choices(rule, list(PAPER_RULES))}")
