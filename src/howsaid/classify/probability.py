"""From decision values to probabilities: Platt's sigmoids, pairwise coupling, and log pooling."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_softmax, softmax

from howsaid.arrays import Array

_FLOOR = 1e-7  # libsvm's bound on a pair's probability.
_CELLS = 1 << 22


def fit_platt(decisions: Array, y: Array, classes: int, weights: Array | None = None) -> Array:
    """Slope and offset for each pair, (2, pairs), with P(first class) = expit(slope d + offset).

    Platt's smoothed targets, by Newton's method with backtracking on all pairs at once.
    """
    first, second = np.triu_indices(classes, 1)
    clip, pair = np.nonzero((y[:, None] == first) | (y[:, None] == second))
    value, counts = decisions[clip, pair], np.bincount(y, minlength=classes)
    doubt = 1 / (counts[y[clip]] + 2)
    target = np.where(y[clip] == first[pair], 1 - doubt, doubt)
    weight = np.ones(len(clip)) if weights is None else weights[clip]

    def total(terms: Array) -> Array:
        return np.bincount(pair, weight * terms, len(first))

    def loss(line: Array) -> Array:
        logit = line[0, pair] * value + line[1, pair]
        return total(np.logaddexp(0, logit) - target * logit)

    line = np.zeros((2, len(first)))
    for _ in range(100):
        p = expit(line[0, pair] * value + line[1, pair])
        gradient = np.array([total((p - target) * value), total(p - target)])
        unsettled = np.abs(gradient).max(0) > 1e-5
        if not unsettled.any():
            break
        dd, d, one = (
            total(p * (1 - p) * value**power) + 1e-9 * (power != 1) for power in (2, 1, 0)
        )
        step = np.array([one * gradient[0] - d * gradient[1], dd * gradient[1] - d * gradient[0]])
        step *= unsettled / np.maximum(dd * one - d * d, 1e-18)
        before = loss(line)
        for _ in range(30):
            worse = loss(line - step) > before + 1e-9
            if not worse.any():
                break
            step[:, worse] /= 2
        line -= step
    return line


def couple(decisions: Array, platt: Array, classes: int) -> Array:
    """The second method of Wu, Lin and Weng (2004), solved exactly where libsvm iterates."""
    first, second = np.triu_indices(classes, 1)
    diagonal, rows = np.arange(classes), max(1, _CELLS // classes**2)
    solved = []
    for start in range(0, len(decisions), rows):
        wins = np.clip(
            expit(decisions[start : start + rows] * platt[0] + platt[1]), _FLOOR, 1 - _FLOOR
        )
        pairwise = np.zeros((len(wins), classes, classes))
        pairwise[:, first, second], pairwise[:, second, first] = wins, 1 - wins
        system = -pairwise * pairwise.transpose(0, 2, 1)
        system[:, diagonal, diagonal] = (pairwise**2).sum(1)
        # Adding a constant makes the matrix regular, and leaves the minimum on sum(p) = 1 in place.
        solved.append(np.linalg.solve(system + 1, np.ones((len(wins), classes, 1)))[..., 0])
    probabilities = np.maximum(np.concatenate(solved), 0)
    return probabilities / probabilities.sum(1, keepdims=True)


def fit_pool(logits: Array, y: Array, weights: Array | None = None) -> Array:
    """Weights of at least 0 under which softmax(sum of weighted logits) fits `y` best.

    `logits` is (member, clip, class). For one member this is temperature scaling. Targets are
    smoothed as Platt's are, so the weights stay finite when no training clip is wrong.
    """
    members, clips, classes = logits.shape
    target = np.full((clips, classes), 1 / (clips + 2) / (classes - 1))
    target[np.arange(clips), y] = 1 - 1 / (clips + 2)
    share = (np.ones(clips) if weights is None else weights)[:, None] / clips
    flat = logits.reshape(members, -1)

    def objective(mix: Array) -> tuple[float, Array]:
        log_p = log_softmax((mix @ flat).reshape(clips, classes), axis=1)
        return -(share * target * log_p).sum(), flat @ (share * (np.exp(log_p) - target)).ravel()

    start = np.full(members, 1 / members)
    return minimize(objective, start, jac=True, method="L-BFGS-B", bounds=[(0, None)] * members).x


def pool(probabilities: Array, mix: Array) -> Array:
    return softmax(np.tensordot(mix, logarithm(probabilities), 1), axis=1)


def logarithm(probabilities: Array) -> Array:
    return np.log(np.maximum(probabilities, _FLOOR))


def fit_sharpness(probabilities: Array, y: Array) -> float:
    """One over the temperature. Kept above 0, so that tempering never changes the label."""
    return max(float(fit_pool(logarithm(probabilities)[None], y)[0]), 0.01)


def temper(probabilities: Array, sharpness: float) -> Array:
    return probabilities if sharpness == 1 else pool(probabilities[None], np.array([sharpness]))
