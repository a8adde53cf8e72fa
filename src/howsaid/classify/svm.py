"""One-against-one kernel machines on a Gram matrix that BLAS computes once."""

from functools import cached_property
from typing import Literal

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

    def fit(self, cost: float, *, balanced: bool) -> Machine:
        rows = np.arange(len(self.x))
        if not self.exact:
            return self._least_squares(rows, cost, balanced)
        dual, intercepts = self._dual(rows, cost, balanced)
        support = np.flatnonzero(dual.any(1))
        if self.name == "rbf":
            basis, weights = self.x[support], dual[support]
        else:
            basis, weights = None, self.gamma * self.x[support].T @ dual[support]
        return Machine(gamma=self.gamma, basis=basis, weights=weights, intercepts=intercepts)

    def held_out(self, folds: Array, cost: float, *, balanced: bool) -> Array:
        """Each clip's decision values from a machine that was fitted without its fold."""
        decisions = np.empty((len(self.x), self.classes * (self.classes - 1) // 2))
        for fold in np.unique(folds):
            fitted, held = np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)
            if self.exact:
                dual, intercepts = self._dual(fitted, cost, balanced)
                decisions[held] = self.gram[held][:, fitted] @ dual + intercepts
            else:
                decisions[held] = self._least_squares(fitted, cost, balanced).decide(self.x[held])
        return decisions

    def _dual(self, rows: Array, cost: float, balanced: bool) -> tuple[Array, Array]:
        """libsvm's solution, as one column of coefficients for each pair of all the classes."""
        y = self.y[rows]
        present = np.unique(y)
        first, second = np.triu_indices(self.classes, 1)
        dual = np.zeros((len(rows), len(first)))
        # A class that these rows lack loses against every class that they have.
        intercepts = np.isin(first, present).astype(float) - np.isin(second, present)
        if len(present) < 2:
            return dual, intercepts
        svm = SVC(C=cost, kernel="precomputed", class_weight="balanced" if balanced else None)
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

    def _least_squares(self, rows: Array, cost: float, balanced: bool) -> Machine:
        basis, whiten, mapped = self._landmarks
        weights = balanced_weights(self.y[rows]) if balanced else np.ones(len(rows))
        width = mapped.shape[1]
        normal = np.diag(np.append(np.full(width, 1 / cost), 0))
        moment = np.zeros((width + 1, self.classes))
        for start in range(0, len(rows), _CHUNK):
            chunk, root = (
                rows[start : start + _CHUNK],
                np.sqrt(weights[start : start + _CHUNK, None]),
            )
            design = np.hstack([mapped[chunk] * root, root], dtype=np.float32)
            normal += design.T @ design
            moment += design.T @ (np.eye(self.classes)[self.y[chunk]] * root)
        scores = np.linalg.solve(normal, moment)
        first, second = np.triu_indices(self.classes, 1)
        pairs = scores[:, first] - scores[:, second]
        return Machine(
            gamma=self.gamma, basis=basis, weights=whiten @ pairs[:-1], intercepts=pairs[-1]
        )
