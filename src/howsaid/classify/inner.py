"""Inner folds: the part of the training data on which every choice is made."""

import numpy as np

from howsaid.arrays import Array

INNER_FOLDS = 5


def stratified_folds(y: Array, seed: int) -> Array:
    """Deal clips to folds class by class."""
    order = np.lexsort((np.random.default_rng(seed).random(len(y)), y))
    folds = np.empty(len(y), int)
    folds[order] = np.arange(len(y)) % INNER_FOLDS
    return folds


def inner_folds(y: Array, groupings: dict[str, Array], seed: int) -> tuple[Array, str]:
    """Folds by the first grouping under which no fold holds a whole class, and its name.

    Groups are dealt in the order of their commonest class, so that a trait of the speaker, such as
    gender, is on both sides of every fold.
    """
    for name, groups in groupings.items():
        numbers = np.unique(groups, return_inverse=True)[1]
        counts = np.zeros((numbers.max() + 1, y.max() + 1))
        np.add.at(counts, (numbers, y), 1)
        folds = stratified_folds(counts.argmax(1), seed)[numbers]
        if all(len(np.unique(folds[y == label])) > 1 for label in np.unique(y)):
            return folds, name
    return stratified_folds(y, seed), "clip"
