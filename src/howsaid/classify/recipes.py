"""Training one feature's classifier, by either recipe, with its out-of-fold probabilities."""

from itertools import product
from typing import NamedTuple

import numpy as np

from howsaid.arrays import Array, rows_of
from howsaid.classify.inner import stratified_folds
from howsaid.classify.landmarks import Landmarks
from howsaid.classify.layer_search import Candidate, rank_layers
from howsaid.classify.machine import KernelName, Loss, Setting
from howsaid.classify.member import Member
from howsaid.classify.probability import couple, fit_platt, fit_sharpness, temper
from howsaid.classify.svm import Gram
from howsaid.classify.views import LayersView, NumbersView, Source
from howsaid.metrics import balanced_weights, log_loss

GRAM_LIMIT = 10_000  # Past this many training clips the Gram matrix is not formed.
SEARCH_CLIPS = 3000  # Settings are chosen on at most this many training clips.
_COSTS: dict[Loss, tuple[float, ...]] = {"hinge": (1, 10), "squared": (0.25, 1, 4, 16)}
_PAPER = Setting("rbf", "hinge", 1, balanced=False)
_OUTLIER_BOUND = 5.0


class Trained(NamedTuple):
    member: Member
    held_out: Array  # Probabilities for the training clips, each from a fit without its fold.
    candidates: list[Candidate]
    on_landmarks: bool


class _Calibration(NamedTuple):
    platt: Array
    sharpness: float
    held_out: Array
    loss: float


def train_paper(
    source: Source, y: Array, classes: int, folds: Array, *, smote: bool, seed: int
) -> Trained:
    """Standard scaler, RBF kernel and C = 1 on the time mean of the encoder's output."""

    def fit(rows: Array) -> tuple[Member, bool]:
        part = source._replace(blocks=rows_of(source.blocks, rows))
        view, x = (
            LayersView.fit(part, ["out"], ["mean"])
            if part.kind == "encoder"
            else NumbersView.fit(part)
        )
        x, labels = _smote(x, y[rows], seed) if smote else (x, y[rows])
        solver = _solver(x, labels, classes, "rbf")
        on_landmarks = isinstance(solver, Landmarks)
        setting = _PAPER._replace(loss="squared") if on_landmarks else _PAPER
        decisions = solver.held_out(stratified_folds(labels, seed), setting)
        member = Member(
            view=view,
            setting=setting,
            machine=solver.fit(setting),
            platt=fit_platt(decisions, labels, classes),
            classes=classes,
        )
        return member, on_landmarks

    held_out = np.empty((len(y), classes))
    for fold in np.unique(folds):
        held = folds == fold
        held_out[held] = fit(~held)[0].probabilities(rows_of(source.blocks, held))
    member, on_landmarks = fit(np.arange(len(y)))
    return Trained(member, held_out, [], on_landmarks)


def train_tuned(source: Source, y: Array, classes: int, folds: Array, *, seed: int) -> Trained:
    """Choose the view and the setting by class-balanced log loss on the inner folds."""
    rows = np.sort(np.random.default_rng(seed).permutation(len(y))[:SEARCH_CLIPS])
    view: LayersView | NumbersView
    candidates = []
    if source.kind == "encoder":
        part = source._replace(blocks=rows_of(source.blocks, rows))
        candidates = rank_layers(part, y[rows], classes, folds[rows])
        view, x = LayersView.fit(source, candidates[0].layers, candidates[0].poolings)
    else:
        view, x = NumbersView.fit(source, bound=_OUTLIER_BOUND)
    counts = np.bincount(y)
    weightings = (False, True) if counts.max() > 1.1 * counts.min() else (False,)
    losses = [loss for loss in _COSTS if loss == "squared" or len(y) <= GRAM_LIMIT]
    tried = {}
    for name in ("linear", "rbf"):
        sample = Gram(x[rows], y[rows], classes, name)
        for loss, balanced in product(losses, weightings):
            for setting in (Setting(name, loss, cost, balanced) for cost in _COSTS[loss]):
                tried[setting] = _calibrate(sample, setting, folds[rows])
    setting = min(tried, key=lambda setting: tried[setting].loss)
    solver = _solver(x, y, classes, setting.kernel)
    fit = tried[setting] if len(rows) == len(y) else _calibrate(solver, setting, folds)
    member = Member(
        view=view,
        setting=setting,
        machine=solver.fit(setting),
        platt=fit.platt,
        classes=classes,
        sharpness=fit.sharpness,
    )
    return Trained(member, fit.held_out, candidates, isinstance(solver, Landmarks))


def _solver(x: Array, y: Array, classes: int, name: KernelName) -> Gram | Landmarks:
    return (Gram if len(x) <= GRAM_LIMIT else Landmarks)(x, y, classes, name)


def _calibrate(solver: Gram | Landmarks, setting: Setting, folds: Array) -> _Calibration:
    y, weights = solver.y, balanced_weights(solver.y)
    decisions = solver.held_out(folds, setting)
    platt = fit_platt(decisions, y, solver.classes, weights if setting.balanced else None)
    coupled = couple(decisions, platt, solver.classes)
    sharpness = fit_sharpness(coupled, y)
    held_out = temper(coupled, sharpness)
    return _Calibration(platt, sharpness, held_out, log_loss(y, held_out, weights=weights))


def _smote(x: Array, y: Array, seed: int) -> tuple[Array, Array]:
    from imblearn.over_sampling import SMOTE

    labels, counts = np.unique(y, return_counts=True)
    if counts.min() < 2 or len(labels) < 2:  # An inner fold can leave a class with no neighbour.
        return x, y
    return SMOTE(k_neighbors=min(5, counts.min() - 1), random_state=seed).fit_resample(x, y)
