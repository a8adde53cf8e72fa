"""A fitted kernel machine, and what the ways of fitting one share."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np

from howsaid.arrays import Array, Fitted
from howsaid.metrics import balanced_weights

KernelName = Literal["linear", "rbf"]
Loss = Literal["hinge", "squared"]
_CHUNK = 2000


class Setting(NamedTuple):
    """`hinge` is libsvm's machine for each pair, `squared` a least-squares SVM for each class."""

    kernel: KernelName
    loss: Loss
    cost: float
    balanced: bool

    def costs(self, y: Array) -> Array:
        """What an error on each clip costs."""
        return self.cost * (balanced_weights(y) if self.balanced else np.ones(len(y)))


class Machine(Fitted):
    """Decision values for each pair of classes (i, j), i < j. Positive favours i."""

    gamma: float
    basis: Array | None  # Support vectors; none for a linear kernel, whose weights are summed.
    weights: Array
    intercepts: Array

    def decide(self, x: Array) -> Array:
        parts = (x[chunk].astype(float) for chunk in chunks(len(x)))
        if self.basis is not None:
            basis = self.basis.astype(float)
            parts = (kernel_matrix(part, basis, "rbf", self.gamma) for part in parts)
        return np.concatenate([part @ self.weights for part in parts]) + self.intercepts


def chunks(count: int) -> Iterator[slice]:
    return (slice(start, start + _CHUNK) for start in range(0, count, _CHUNK))


def scale_gamma(x: Array) -> float:
    """scikit-learn's gamma="scale", without a copy of `x`."""
    mean_square = np.einsum("ij,ij->i", x, x).mean(dtype=float)
    return float(1 / (mean_square - x.shape[1] * x.mean(dtype=float) ** 2 or 1))


def kernel_matrix(a: Array, b: Array, name: KernelName, gamma: float) -> Array:
    products = a @ b.T
    if name == "linear":
        return np.multiply(products, gamma, out=products)
    products *= 2
    products -= np.einsum("ij,ij->i", a, a)[:, None]
    products -= np.einsum("ij,ij->i", b, b)
    products *= gamma
    return np.exp(np.minimum(products, 0, out=products), out=products)


def class_targets(y: Array, classes: int) -> Array:
    """What a least-squares machine is fitted to."""
    return np.eye(classes, dtype=np.float32)[y] - np.float32(1 / classes)


def by_pair(by_class: Array) -> Array:
    first, second = np.triu_indices(by_class.shape[1], 1)
    return by_class[:, first] - by_class[:, second]
