import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import entropy
from sklearn.metrics import balanced_accuracy_score

from howsaid import fuse
from howsaid.classify.fusion import THRESHOLDS, best_threshold
from howsaid.classify.trust import Trust
from howsaid.systems import PAPER_RULES

generators = st.integers(0, 10**6).map(np.random.default_rng)


def by_the_paper(members, rule, threshold):
    """One clip, straight from the formulas."""
    u = entropy(members, base=members.shape[1], axis=1)
    return {
        "mean": members.mean(0),
        "max": members.max(0) / members.max(0).sum(),
        "ul": members[u.argmin()],
        "ut": members[u.argmin()] if u.min() <= threshold else members.mean(0),
        "uw": np.average(members, axis=0, weights=1 / u),
        "cw": np.average(members, axis=0, weights=1 - u),
    }[rule]


@given(generators, st.sampled_from(PAPER_RULES))
def test_each_rule_follows_its_formula(rng, rule):
    p = rng.dirichlet(np.full(4, 0.6), (3, 10))
    expected = [by_the_paper(p[:, clip], rule, 0.5) for clip in range(10)]
    np.testing.assert_allclose(fuse(p, rule, threshold=0.5), expected)


def test_a_certain_member_and_members_who_know_nothing():
    np.testing.assert_allclose(fuse([[[1, 0]], [[0.4, 0.6]]], "uw"), [[1, 0]], atol=1e-12)
    np.testing.assert_allclose(fuse([[[1, 0]], [[0, 1]]], "uw"), [[0.5, 0.5]])
    np.testing.assert_allclose(fuse([[[0.5, 0.5]], [[0.5, 0.5]]], "cw"), [[0.5, 0.5]])


def test_the_threshold_is_the_best_of_a_plain_sweep():
    rng = np.random.default_rng(0)
    p, y = rng.dirichlet(np.full(3, 0.5), (3, 300)), rng.choice(3, 300, p=[0.6, 0.3, 0.1])
    sweep = [balanced_accuracy_score(y, fuse(p, "ut", threshold=t).argmax(1)) for t in THRESHOLDS]
    assert best_threshold(p, y) == THRESHOLDS[np.argmax(np.round(sweep, 9))]


def test_sets_and_the_abstain_flag_keep_their_error_rate_on_new_clips():
    rng = np.random.default_rng(0)
    p = rng.dirichlet(np.full(6, 0.2), 20000)
    y = (p.cumsum(1) < rng.random((20000, 1))).sum(1)
    trust = Trust.fit(p[:10000], y[:10000], 0.1)
    p, y = p[10000:], y[10000:]
    assert trust.sets(p)[np.arange(10000), y].mean() == pytest.approx(0.9, abs=0.015)
    assert (p.argmax(1) != y)[~trust.abstains(p)].mean() == pytest.approx(0.1, abs=0.02)
