"""Ridge regression for many targets and penalties from one decomposition."""

import numpy as np
import scipy.linalg

from howsaid.arrays import Array

_PENALTIES = np.logspace(-4, 3, 15)  # In units of the mean of the Gram matrix's diagonal.


def fit_ridge(x: Array, y: Array, x_dev: Array, y_dev: Array) -> tuple[Array, Array]:
    """Weights and intercepts, with each target's penalty chosen on the dev clips.

    A training value that is NaN counts as its target's mean; a dev value that is NaN is left out.
    """
    centre, mean = x.mean(0), np.nanmean(y, axis=0)
    x, y = (x - centre).astype(float), np.nan_to_num(y - mean)
    wide = x.shape[1] > len(x)
    values, vectors = scipy.linalg.eigh(x @ x.T if wide else x.T @ x, driver="evd")
    directions = x.T @ vectors if wide else vectors
    loadings = vectors.T @ (y if wide else x.T @ y)
    shrink = 1 / (values + (values.sum() / len(x) or 1) * _PENALTIES[:, None])
    projected = (x_dev - centre) @ directions
    errors = [
        np.nansum((projected @ (s[:, None] * loadings) + mean - y_dev) ** 2, 0) for s in shrink
    ]
    weights = directions @ (shrink[np.argmin(errors, axis=0)].T * loadings)
    return weights, mean - centre @ weights
