"""One-against-one kernel machines on a Gram matrix that BLAS computes once."""

from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
import scipy.linalg
import sklearn
from sklearn.svm import SVC

from howsaid.arrays import Array, Fitted
from howsaid.metrics import balanced_weights

# Past this many clips the Gram matrix is not formed: a least-squares machine on landmarks stands
# in.
GRAM_LIMIT = 10_000
LANDMARKS = 3000
_CHUNK = 4000

KernelName = Literal["linear", "rbf"]
Loss = Literal["hinge", "squared"]


class Setting(NamedTuple):
    """`hinge` is libsvm's machine for each pair. `squared` is a least-squares SVM for each
    class.
    """

    kernel: KernelName
    loss: Loss
    cost: float
    balanced: bool


class Machine(Fitted):
    """Decision values for each pair of classes (i, j), i < j. Positive favours i."""

    gamma: float
    basis: Array | None  # Support vectors; none for a linear kernel, whose weights are summed.
    weights: Array
    intercepts: Array

    def decide(self, x: Array) -> Array:
        chunks = (x[start : start + _CHUNK].astype(float) for start in range(0, len(x), _CHUNK))
        if self.basis is not None:
            basis = self.basis.astype(float)
            chunks = (kernel_matrix(chunk, basis, "rbf", self.gamma) for chunk in chunks)
        return np.concatenate([chunk @ self.weights for chunk in chunks]) + self.intercepts


def kernel_matrix(a: Array, b: Array, name: KernelName, gamma: float) -> Array:
    products = a @ b.T
    if name == "linear":
        return np.multiply(products, gamma, out=products)
    products *= 2
    products -= np.einsum("ij,ij->i", a, a)[:, None]
    products -= np.einsum("ij,ij->i", b, b)
    products *= gamma
    return np.exp(np.minimum(products, 0, out=products), out=products)


class Kernel:
    """A training set under one kernel, with gamma as scikit-learn's "scale"."""

    def __init__(self, x: Array, y: Array, classes: int, name: KernelName) -> None:
        self.x, self.y, self.classes, self.name = x, y, classes, name
        self.gamma = 1 / (x.shape[1] * float(x.var()) or 1)
        self.exact = len(x) <= GRAM_LIMIT

    @cached_property
    def gram(self) -> Array:
        return kernel_matrix(self.x, self.x, self.name, self.gamma)

    def fit(self, setting: Setting) -> Machine:
        rows = np.arange(len(self.x))
        if not self.exact:
            return self._on_landmarks(rows, setting)
        if setting.loss == "hinge":
            dual, intercepts = self._hinge(rows, setting)
        else:
            dual = _pairs(least_squares(self.gram, self.y, self.classes, setting)[1])
            intercepts = dual.sum(0)
        support = np.flatnonzero(dual.any(1))
        if self.name == "rbf":
            basis, weights = self.x[support], dual[support]
        else:
            basis, weights = None, self.gamma * self.x[support].T @ dual[support]
        return Machine(gamma=self.gamma, basis=basis, weights=weights, intercepts=intercepts)

    def held_out(self, folds: Array, setting: Setting) -> Array:
        """Each clip's decision values from a machine that was fitted without its fold."""
        if self.exact and setting.loss == "squared":
            return _pairs(held_out_scores(self.gram, self.y, self.classes, folds, setting))
        decisions = np.empty((len(self.x), self.classes * (self.classes - 1) // 2))
        for fold in np.unique(folds):
            fitted, held = np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)
            if self.exact:
                dual, intercepts = self._hinge(fitted, setting)
                decisions[held] = self.gram[held][:, fitted] @ dual + intercepts
            else:
                decisions[held] = self._on_landmarks(fitted, setting).decide(self.x[held])
        return decisions

    def _hinge(self, rows: Array, setting: Setting) -> tuple[Array, Array]:
        """libsvm's solution, as one column of coefficients for each pair of all the classes."""
        y = self.y[rows]
        present = np.unique(y)
        first, second = np.triu_indices(self.classes, 1)
        dual = np.zeros((len(rows), len(first)))
        # A class that these rows lack loses against every class that they have.
        intercepts = np.isin(first, present).astype(float) - np.isin(second, present)
        if len(present) < 2:
            return dual, intercepts
        class_weight = "balanced" if setting.balanced else None
        svm = SVC(C=setting.cost, kernel="precomputed", class_weight=class_weight)
        with sklearn.config_context(assume_finite=True, skip_parameter_validation=True):
            svm.fit(self.gram[rows][:, rows].astype(float, order="C"), y)
        sign = -1 if len(present) == 2 else 1  # scikit-learn flips the binary case.
        by_class = np.split(np.arange(len(svm.support_)), np.cumsum(svm.n_support_))
        columns = np.flatnonzero(np.isin(first, present) & np.isin(second, present))
        for column, i, j in zip(columns, *np.triu_indices(len(present), 1), strict=True):
            dual[svm.support_[by_class[i]], column] = sign * svm.dual_coef_[j - 1, by_class[i]]
            dual[svm.support_[by_class[j]], column] = sign * svm.dual_coef_[i, by_class[j]]
        intercepts[columns] = sign * svm.intercept_
        return dual, intercepts

    @cached_property
    def _landmarks(self) -> tuple[Array | None, Array, Array]:
        """Landmarks, the map that whitens the kernel against them, and every clip in that map."""
        if self.name == "linear":
            root = np.float32(np.sqrt(self.gamma))
            return None, np.eye(self.x.shape[1]) * root, self.x * root
        basis = self.x[np.random.default_rng(0).permutation(len(self.x))[:LANDMARKS]]
        values, vectors = scipy.linalg.eigh(kernel_matrix(basis, basis, "rbf", self.gamma))
        kept = values > 1e-5 * values[-1]
        whiten = vectors[:, kept] / np.sqrt(values[kept])
        mapped = np.empty((len(self.x), kept.sum()), np.float32)
        for start in range(0, len(self.x), _CHUNK):
            chunk = self.x[start : start + _CHUNK]
            mapped[start : start + _CHUNK] = kernel_matrix(chunk, basis, "rbf", self.gamma) @ whiten
        return basis, whiten, mapped

    def _on_landmarks(self, rows: Array, setting: Setting) -> Machine:
        basis, whiten, mapped = self._landmarks
        weights = balanced_weights(self.y[rows]) if setting.balanced else np.ones(len(rows))
        width = mapped.shape[1]
        normal = np.diag(np.append(np.full(width, 1 / setting.cost), 0))
        moment = np.zeros((width + 1, self.classes))
        for start in range(0, len(rows), _CHUNK):
            chunk, root = (
                rows[start : start + _CHUNK],
                np.sqrt(weights[start : start + _CHUNK, None]),
            )
            design = np.hstack([mapped[chunk] * root, root], dtype=np.float32)
            normal += design.T @ design
            moment += design.T @ (np.eye(self.classes)[self.y[chunk]] * root)
        pairs = _pairs(np.linalg.solve(normal, moment))
        return Machine(
            gamma=self.gamma, basis=basis, weights=whiten @ pairs[:-1], intercepts=pairs[-1]
        )


def least_squares(gram: Array, y: Array, classes: int, setting: Setting) -> tuple[Array, Array]:
    """The inverse of the system, and coefficients for each class. Their sum is the intercept."""
    system = gram + 1
    weights = balanced_weights(y) if setting.balanced else 1
    system[np.diag_indices_from(system)] += 1 / (setting.cost * weights)
    inverse = scipy.linalg.inv(system, overwrite_a=True, check_finite=False)
    return inverse, (inverse @ _targets(y, classes)).astype(float)


def held_out_scores(gram: Array, y: Array, classes: int, folds: Array, setting: Setting) -> Array:
    """Class scores for each clip from a least-squares fit without its fold, from one inverse."""
    inverse, dual = least_squares(gram, y, classes, setting)
    scores = _targets(y, classes).astype(float)
    for fold in np.unique(folds):
        held = np.flatnonzero(folds == fold)
        scores[held] -= np.linalg.solve(inverse[np.ix_(held, held)], dual[held])
    return scores


def _targets(y: Array, classes: int) -> Array:
    return np.eye(classes, dtype=np.float32)[y] - np.float32(1 / classes)


def _pairs(by_class: Array) -> Array:
    first, second = np.triu_indices(by_class.shape[1], 1)
    return by_class[:, first] - by_class[:, second]
