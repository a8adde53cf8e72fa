import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import make_classification
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.preprocessing import scale
from sklearn.svm import SVC
from sklearn.utils import compute_sample_weight

from howsaid.classify import landmarks
from howsaid.classify.inner import stratified_folds
from howsaid.classify.landmarks import Landmarks
from howsaid.classify.machine import Setting
from howsaid.classify.probability import couple, fit_platt
from howsaid.classify.recipes import train_paper
from howsaid.classify.svm import Gram
from howsaid.classify.views import Source


def data(classes, clips=600, **options):
    x, y = make_classification(
        clips, 12, n_informative=8, n_classes=classes, random_state=0, **options
    )
    return scale(x).astype(np.float32), y


def libsvm(x, y):
    if "probability" not in SVC().get_params():
        pytest.skip("this scikit-learn no longer offers libsvm's probabilities")
    return SVC(probability=True, random_state=0, decision_function_shape="ovo").fit(x, y)


@pytest.mark.parametrize("classes", [2, 5])
@pytest.mark.parametrize("name", ["linear", "rbf"])
def test_decision_values_equal_libsvms(classes, name):
    x, y = data(classes, weights=[0.6, *[0.4 / (classes - 1)] * (classes - 1)])
    kernel = Gram(x[:400], y[:400], classes, name)
    cost = 3 * (kernel.gamma if name == "linear" else 1)
    expected = (
        SVC(C=cost, kernel=name, class_weight="balanced", decision_function_shape="ovo")
        .fit(x[:400], y[:400])
        .decision_function(x[400:])
    )
    found = kernel.fit(Setting(name, "hinge", 3, balanced=True)).decide(x[400:])
    np.testing.assert_allclose(found, -expected[:, None] if classes == 2 else expected, atol=0.02)


@pytest.mark.filterwarnings("ignore::FutureWarning")
def test_probabilities_equal_libsvms():
    x, y = data(5, 1200)
    reference = libsvm(x[:1000], y[:1000])
    expected = reference.predict_proba(x[1000:])
    # With libsvm's own sigmoids, only its stopping rule differs.
    platt = -np.array([reference.probA_, reference.probB_])
    np.testing.assert_allclose(
        couple(reference.decision_function(x[1000:]), platt, 5), expected, atol=0.005
    )
    # From scratch, the random folds behind the sigmoids differ too.
    source, folds = Source("opensmile", [], lambda _: x[:1000]), stratified_folds(y[:1000], 0)
    member = train_paper(source, y[:1000], 5, folds, smote=False, seed=0).member
    assert np.abs(member.probabilities(lambda _: x[1000:]) - expected).mean() < 0.01


def test_platt_is_logistic_regression_on_smoothed_targets():
    rng, y = np.random.default_rng(0), np.repeat([0, 1], [60, 20])
    decisions = (rng.normal(size=80) + 1.5 * (y == 0))[:, None]
    target = np.where(y == 0, 61 / 62, 1 / 22)
    fit = LogisticRegression(C=1e9, tol=1e-9).fit(
        np.tile(decisions, (2, 1)), np.repeat([1, 0], 80), np.concatenate([target, 1 - target])
    )
    np.testing.assert_allclose(
        fit_platt(decisions, y, 2).ravel(), [fit.coef_[0, 0], fit.intercept_[0]], atol=1e-4
    )


@given(st.lists(st.floats(0.01, 1), min_size=2, max_size=8))
def test_coupling_recovers_the_probabilities_behind_consistent_pairs(weights):
    p = np.array(weights) / sum(weights)
    first, second = np.triu_indices(len(p), 1)
    identity = np.array([np.ones(len(first)), np.zeros(len(first))])
    np.testing.assert_allclose(
        couple(np.log(p[first] / p[second])[None], identity, len(p))[0], p, atol=1e-8
    )


def test_least_squares_equals_kernel_ridge_refitted_without_each_fold():
    x, y = data(3, 200)
    kernel, folds, setting = (
        Gram(x, y, 3, "rbf"),
        stratified_folds(y, 0),
        Setting("rbf", "squared", 4, False),
    )
    gram, target = kernel.matrix.astype(float) + 1, np.eye(3)[y] - 1 / 3

    def expected(fitted, asked):
        scores = (
            KernelRidge(1 / 4, kernel="precomputed")
            .fit(gram[fitted][:, fitted], target[fitted])
            .predict(gram[asked][:, fitted])
        )
        return scores[:, [0, 0, 1]] - scores[:, [1, 2, 2]]

    np.testing.assert_allclose(
        kernel.held_out(folds, setting)[folds == 2], expected(folds != 2, folds == 2), atol=1e-3
    )
    np.testing.assert_allclose(
        kernel.fit(setting).decide(x), expected(folds >= 0, folds >= 0), atol=1e-3
    )


@pytest.mark.parametrize("name", ["linear", "rbf"])
def test_landmarks_give_nearly_the_gram_matrixs_answers(name, monkeypatch):
    x, y = data(3)
    setting, folds = Setting(name, "squared", 4, balanced=True), stratified_folds(y, 0)
    monkeypatch.setattr(landmarks, "LANDMARKS", 400)
    exact, near = Gram(x, y, 3, name), Landmarks(x, y, 3, name)
    for answers in (lambda s: s.fit(setting).decide(x), lambda s: s.held_out(folds, setting)):
        assert np.corrcoef(answers(near).ravel(), answers(exact).ravel())[0, 1] > 0.98


def test_linear_landmarks_equal_ridge_refitted_without_each_fold():
    x, y = data(3, 2500, weights=[0.6, 0.3, 0.1])
    solver, folds = Landmarks(x, y, 3, "linear"), stratified_folds(y, 0)
    weights, rest = compute_sample_weight("balanced", y), folds != 2
    ridge = Ridge(1 / (4 * solver.gamma)).fit(x[rest], np.eye(3)[y[rest]], weights[rest])
    scores = ridge.predict(x[~rest])
    np.testing.assert_allclose(
        solver.held_out(folds, Setting("linear", "squared", 4, balanced=True))[~rest],
        scores[:, [0, 0, 1]] - scores[:, [1, 2, 2]],
        atol=1e-3,
    )
