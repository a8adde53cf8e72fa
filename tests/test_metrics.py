import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics as reference
from sklearn.calibration import calibration_curve
from sklearn.linear_model import Ridge

from howsaid import metrics, ridge
from howsaid.resampling import Bootstrap

generators = st.integers(0, 10**6).map(np.random.default_rng)


@given(generators)
def test_regression_scores_equal_their_definitions(rng):
    x = rng.normal(1000, 2, 30)
    y = 0.5 * x + rng.normal(500, 1, 30)
    r = stats.pearsonr(x, y).statistic
    expected = 2 * r * x.std() * y.std() / (x.var() + y.var() + (x.mean() - y.mean()) ** 2)
    assert metrics.ccc(x, y) == pytest.approx(expected)
    assert metrics.correlation_of_moments(metrics.moments(x, y).sum(0)) == pytest.approx(r)
    t = stats.ttest_ind(x, y[:12]).statistic
    assert metrics.cohens_d(x, y[:12]) == pytest.approx(t * np.sqrt(1 / 30 + 1 / 12))


@given(generators)
def test_classification_scores_equal_scikit_learns(rng):
    p, y = rng.dirichlet(np.ones(4), 200), rng.choice(4, 200, p=[0.5, 0.2, 0.2, 0.1])
    assert metrics.ua(y, p.argmax(1)) == pytest.approx(
        reference.balanced_accuracy_score(y, p.argmax(1))
    )
    assert metrics.log_loss(y, p) == pytest.approx(reference.log_loss(y, p))
    np.testing.assert_allclose(metrics.uncertainty(p), stats.entropy(p, base=4, axis=1))
    right = p.argmax(1) == y
    accuracy, confidence = calibration_curve(right, p.max(1), n_bins=15)
    counts = np.histogram(p.max(1), 15, (0, 1))[0]
    expected = counts[counts > 0] @ np.abs(accuracy - confidence) / 200
    assert metrics.calibration_error(right, p.max(1)) == pytest.approx(expected)


def test_the_bootstrap_and_the_sign_test_resample_speakers_as_scipy_does():
    by_speaker = np.random.default_rng(0).normal(0.4, 1, 14)
    values, bootstrap = np.repeat(by_speaker, 50), Bootstrap(np.repeat(np.arange(14), 50), 0)
    expected = stats.bootstrap(
        [by_speaker], np.mean, method="percentile", rng=0
    ).confidence_interval
    assert bootstrap.mean(values) == pytest.approx((by_speaker.mean(), *expected), abs=0.04)
    exact = stats.permutation_test(
        [by_speaker], np.mean, permutation_type="samples", n_resamples=np.inf
    )
    assert bootstrap.sign_test(values) == pytest.approx(exact.pvalue, abs=0.035)


@pytest.mark.parametrize("width", [5, 80])
def test_ridge_equals_scikit_learns_at_the_best_penalty_on_dev(width):
    rng = np.random.default_rng(0)
    x = rng.normal(3, 1, (70, width))
    y = x[:, :2] + rng.normal(0, [0.1, 3], (70, 2))
    weights, intercepts = ridge.fit_ridge(x[:50], y[:50], x[50:], y[50:])
    for target in range(2):
        fits = [
            Ridge(alpha * x[:50].var(0).sum()).fit(x[:50], y[:50, target])
            for alpha in ridge._PENALTIES
        ]
        best = max(fits, key=lambda fit: fit.score(x[50:], y[50:, target]))
        np.testing.assert_allclose(
            x @ weights[:, target] + intercepts[target], best.predict(x), atol=1e-6
        )
