"""One-against-one kernel machines on a Gram matrix that BLAS computes once."""

import numpy as np
import scipy.linalg
import sklearn
from sklearn.svm import SVC

from howsaid.arrays import Array
from howsaid.classify.machine import (
    KernelName,
    Machine,
    Setting,
    by_pair,
    class_targets,
    kernel_matrix,
    scale_gamma,
)


class Gram:
    """A training set under one kernel."""

    def __init__(self, x: Array, y: Array, classes: int, name: KernelName) -> None:
        self.x, self.y, self.classes, self.name = x, y, classes, name
        self.gamma = scale_gamma(x)
        self.matrix = kernel_matrix(x, x, name, self.gamma)

    def fit(self, setting: Setting) -> Machine:
        if setting.loss == "hinge":
            dual, intercepts = self._hinge(np.arange(len(self.x)), setting)
        else:
            dual = by_pair(least_squares(self.matrix, self.y, self.classes, setting)[1])
            intercepts = dual.sum(0)
        support = np.flatnonzero(dual.any(1))
        if self.name == "rbf":
            basis, weights = self.x[support], dual[support]
        else:
            basis, weights = None, self.gamma * self.x[support].T @ dual[support]
        return Machine(gamma=self.gamma, basis=basis, weights=weights, intercepts=intercepts)

    def held_out(self, folds: Array, setting: Setting) -> Array:
        """Each clip's decision values from a machine that was fitted without its fold."""
        if setting.loss == "squared":
            return by_pair(held_out_scores(self.matrix, self.y, self.classes, folds, setting))
        decisions = np.empty((len(self.x), self.classes * (self.classes - 1) // 2))
        for fold in np.unique(folds):
            fitted, held = np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)
            dual, intercepts = self._hinge(fitted, setting)
            decisions[held] = self.matrix[held].take(fitted, axis=1) @ dual + intercepts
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
            svm.fit(self.matrix[rows].take(rows, axis=1).astype(float), y)
        sign = -1 if len(present) == 2 else 1  # scikit-learn flips the binary case.
        by_class = np.split(np.arange(len(svm.support_)), np.cumsum(svm.n_support_))
        columns = np.flatnonzero(np.isin(first, present) & np.isin(second, present))
        for column, i, j in zip(columns, *np.triu_indices(len(present), 1), strict=True):
            dual[svm.support_[by_class[i]], column] = sign * svm.dual_coef_[j - 1, by_class[i]]
            dual[svm.support_[by_class[j]], column] = sign * svm.dual_coef_[i, by_class[j]]
        intercepts[columns] = sign * svm.intercept_
        return dual, intercepts


def least_squares(gram: Array, y: Array, classes: int, setting: Setting) -> tuple[Array, Array]:
    """The inverse of the system, and coefficients for each class. Their sum is the intercept."""
    system = gram + 1
    system[np.diag_indices_from(system)] += 1 / setting.costs(y)
    inverse = scipy.linalg.inv(system, overwrite_a=True, check_finite=False)
    return inverse, (inverse @ class_targets(y, classes)).astype(float)


def held_out_scores(gram: Array, y: Array, classes: int, folds: Array, setting: Setting) -> Array:
    """Class scores for each clip from a least-squares fit without its fold, from one inverse."""
    inverse, dual = least_squares(gram, y, classes, setting)
    scores = class_targets(y, classes).astype(float)
    for fold in np.unique(folds):
        held = np.flatnonzero(folds == fold)
        scores[held] -= np.linalg.solve(inverse[np.ix_(held, held)], dual[held])
    return scores
