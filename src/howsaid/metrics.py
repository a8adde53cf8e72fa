"""Scores. Truth comes first; classes are integers; a score that is undefined is NaN."""

import numpy as np
from scipy.special import entr

from howsaid.arrays import Array

CALIBRATION_BINS = 15


def ccc(truth: Array, prediction: Array) -> float:
    """Concordance correlation: 2 cov / (var(truth) + var(prediction) + (difference of means)²).

    >>> round(ccc(np.array([1.0, 2, 3]), np.array([2.0, 3, 4])), 3)
    0.571
    """
    return float(ccc_of_moments(moments(truth, prediction).sum(0)))


def moments(truth: Array, prediction: Array) -> Array:
    """Per-clip terms whose sums over any clips determine their CCC and correlation."""
    x, y = (values.astype(float) - truth.mean() for values in (truth, prediction))
    return np.stack([np.ones_like(x), x, y, x * x, y * y, x * y], axis=-1)


def ccc_of_moments(sums: Array) -> Array:
    _, x, y, xx, yy, xy = np.moveaxis(sums / sums[..., :1], -1, 0)
    return ratio(2 * (xy - x * y), xx + yy - 2 * x * y)


def correlation_of_moments(sums: Array) -> Array:
    _, x, y, xx, yy, xy = np.moveaxis(sums / sums[..., :1], -1, 0)
    varies = (xx - x * x > 1e-12 * xx) & (yy - y * y > 1e-12 * yy)
    return ratio(xy - x * y, np.sqrt(np.where(varies, (xx - x * x) * (yy - y * y), 0)))


def balanced_weights(truth: Array) -> Array:
    """Weights with mean 1 under which every class that occurs counts alike."""
    counts = np.bincount(truth)
    return len(truth) / (np.count_nonzero(counts) * counts[truth])


def ua(truth: Array, prediction: Array) -> float:
    """Unweighted accuracy: the mean recall of the classes that occur.

    >>> ua(np.array([0, 0, 0, 1]), np.array([0, 0, 0, 0]))
    0.5
    """
    return float(ua_of_hits(hits(truth, prediction == truth).sum(0)))


def hits(truth: Array, right: Array) -> Array:
    """Per-clip terms, (clip, hit or total, class), whose sums determine UA."""
    member = np.eye(truth.max() + 1, dtype=np.float32)[truth]
    return np.stack([member * right[:, None], member], axis=1)


def ua_of_hits(sums: Array) -> Array:
    sums = sums.astype(float)
    return np.nanmean(ratio(sums[..., 0, :], sums[..., 1, :]), axis=-1)


def uncertainty(probabilities: Array) -> Array:
    """Entropy over the last axis, divided by its largest value.

    >>> uncertainty(np.array([[0.5, 0.5], [1.0, 0.0]])).tolist()
    [1.0, 0.0]
    """
    return np.clip(entr(probabilities).sum(-1) / np.log(probabilities.shape[-1]), 0, 1)


def log_loss(truth: Array, probabilities: Array, *, weights: Array | None = None) -> float:
    given = probabilities[np.arange(len(truth)), truth]
    return float(np.average(-np.log(np.maximum(given, 1e-15)), weights=weights))


def reliability(right: Array, confidence: Array) -> tuple[Array, Array, Array]:
    """Clips, mean confidence and accuracy in each occupied bin of equal width."""
    bins = np.minimum(confidence * CALIBRATION_BINS, CALIBRATION_BINS - 1).astype(int)
    counts = np.bincount(bins)
    used = counts > 0
    confident, accurate = (np.bincount(bins, v)[used] / counts[used] for v in (confidence, right))
    return counts[used], confident, accurate


def calibration_error(right: Array, confidence: Array) -> float:
    """The mean, over clips, of the gap between their bin's confidence and its accuracy."""
    counts, confident, accurate = reliability(right, confidence)
    return float(np.average(np.abs(confident - accurate), weights=counts))


def cohens_d(first: Array, second: Array) -> float:
    """The difference of means over the pooled standard deviation."""
    if min(len(first), len(second)) < 2:
        return np.nan
    pooled = (first.var() * len(first) + second.var() * len(second)) / (
        len(first) + len(second) - 2
    )
    return float(ratio(first.mean() - second.mean(), np.sqrt(pooled)))


def ratio(top: Array | float, bottom: Array | float) -> Array:
    """`top / bottom`, and NaN where `bottom` is not positive."""
    return np.asarray(top / np.where(np.asarray(bottom) > 0, bottom, np.nan))
