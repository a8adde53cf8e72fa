"""A least-squares machine for training sets whose Gram matrix would not fit.

The RBF kernel is taken against a few of the clips alone (Nyström's method); the linear one needs
no such step. Time and memory then grow in proportion to the clips.
"""

import numpy as np
import scipy.linalg

from howsaid.arrays import Array
from howsaid.classify.machine import (
    KernelName,
    Machine,
    Setting,
    by_pair,
    chunks,
    class_targets,
    kernel_matrix,
    scale_gamma,
)

LANDMARKS = 3000


class Landmarks:
    """Stands in for `Gram`. The loss is the squared one, whatever the setting says."""

    def __init__(self, x: Array, y: Array, classes: int, name: KernelName) -> None:
        self.y, self.classes, self.gamma = y, classes, scale_gamma(x)
        self._totals: dict[Setting, Array] = {}
        self._basis: Array | None = None
        self._mapped, self._penalty = x, 1 / self.gamma
        if name == "rbf":
            self._basis = x[np.random.default_rng(0).permutation(len(x))[:LANDMARKS]]
            values, vectors = scipy.linalg.eigh(self._kernel(self._basis), driver="evd")
            kept = values > 1e-5 * values[-1]
            self._whiten = vectors[:, kept] / np.sqrt(values[kept])
            self._mapped, self._penalty = np.empty((len(x), kept.sum()), np.float32), 1
            for chunk in chunks(len(x)):
                self._mapped[chunk] = self._kernel(x[chunk]) @ self._whiten

    def fit(self, setting: Setting) -> Machine:
        weights, intercepts = self._solve(self._total(setting).copy())
        if self._basis is not None:
            weights = self._whiten @ weights
        return Machine(gamma=self.gamma, basis=self._basis, weights=weights, intercepts=intercepts)

    def held_out(self, folds: Array, setting: Setting) -> Array:
        """Each clip's decision values from a machine that was fitted without its fold."""
        decisions = np.empty((len(self.y), self.classes * (self.classes - 1) // 2))
        for fold in np.unique(folds):
            held = np.flatnonzero(folds == fold)
            weights, intercepts = self._solve(self._total(setting) - self._sums(held, setting))
            for rows in (held[chunk] for chunk in chunks(len(held))):
                decisions[rows] = self._mapped[rows] @ weights + intercepts
        return decisions

    def _kernel(self, x: Array) -> Array:
        assert self._basis is not None
        return kernel_matrix(x, self._basis, "rbf", self.gamma)

    def _total(self, setting: Setting) -> Array:
        if setting not in self._totals:
            self._totals[setting] = self._sums(np.arange(len(self.y)), setting)
        return self._totals[setting]

    def _sums(self, rows: Array, setting: Setting) -> Array:
        """The weighted products of the columns: the mapped clips, a constant, and the targets."""
        roots = np.sqrt(setting.costs(self.y), dtype=np.float32)
        sums = np.zeros((self._mapped.shape[1] + 1 + self.classes,) * 2)
        for part in (rows[chunk] for chunk in chunks(len(rows))):
            constant = np.ones((len(part), 1), np.float32)
            targets = class_targets(self.y[part], self.classes)
            design = np.hstack([self._mapped[part], constant, targets]) * roots[part, None]
            sums += design.T @ design
        return sums

    def _solve(self, sums: Array) -> tuple[Array, Array]:
        """Weights and intercepts for each pair of classes. Overwrites `sums`."""
        width = self._mapped.shape[1]
        sums[np.arange(width), np.arange(width)] += self._penalty
        normal, moments = np.hsplit(sums[: width + 1], [width + 1])
        pairs = by_pair(np.linalg.solve(normal, moments))
        return pairs[:-1], pairs[-1]
