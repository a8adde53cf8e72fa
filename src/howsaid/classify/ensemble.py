"""All systems that one training set gives: members, their fusions, and `final`."""

from collections.abc import Mapping

import numpy as np

from howsaid.arrays import Array, Blocks, Fitted
from howsaid.classify.fusion import best_threshold, fuse
from howsaid.classify.member import Member
from howsaid.classify.probability import fit_pool, fit_sharpness, logarithm, pool, temper
from howsaid.classify.trust import Trust
from howsaid.metrics import balanced_weights, log_loss
from howsaid.systems import FINAL, LEARNED_RULE, fusions, parts_of

# A fusion's fitted numbers: ut's threshold, or the learned weights. Other rules have none.
Parameters = list[float]


class Ensemble(Fitted):
    members: dict[str, Member]
    parameters: dict[str, Parameters]
    final: str
    sharpness: float
    trust: Trust

    @classmethod
    def fit(
        cls,
        members: dict[str, Member],
        by_member: Mapping[str, Array],
        y: Array,
        folds: Array,
        *,
        recipe: str,
        error_rate: float,
    ) -> "Ensemble":
        """From the members' out-of-fold probabilities.

        `final` is the system with the lowest class-balanced log loss on the inner folds.
        """
        parameters, weights, best = {}, balanced_weights(y), None
        for system in [*members, *fusions(list(members), recipe)]:
            names, rule = parts_of(system)
            stacked = np.stack([by_member[name] for name in names])
            parameters[system] = _fit_rule(stacked, rule, y)
            held_out = _held_out(stacked, rule, y, folds)
            sharpness = fit_sharpness(held_out, y)
            held_out = temper(held_out, sharpness)
            loss = log_loss(y, held_out, weights=weights)
            if best is None or loss < best[0] - 1e-6:  # On a tie the simpler system stays.
                best = loss, system, sharpness, held_out
        assert best is not None
        return cls(
            members=members,
            parameters=parameters,
            final=best[1],
            sharpness=best[2],
            trust=Trust.fit(best[3], y, error_rate),
        )

    def probabilities(self, systems: list[str], blocks: Mapping[str, Blocks]) -> dict[str, Array]:
        """Each system's probabilities. Members that none of them uses are not run."""
        meant = {system: self.final if system == FINAL else system for system in systems}
        needed = {name for system in meant.values() for name in parts_of(system)[0]}
        by_member = {
            name: self.members[name].probabilities(blocks[name]) for name in sorted(needed)
        }
        found = {}
        for system, actual in meant.items():
            names, rule = parts_of(actual)
            fused = _apply(np.stack([by_member[n] for n in names]), rule, self.parameters[actual])
            found[system] = temper(fused, self.sharpness) if system == FINAL else fused
        return found


def _fit_rule(stacked: Array, rule: str, y: Array) -> Parameters:
    if rule == LEARNED_RULE:
        # The floor keeps the members' order of classes where all of them are useless.
        return np.maximum(fit_pool(logarithm(stacked), y, balanced_weights(y)), 1e-6).tolist()
    return [best_threshold(stacked, y)] if rule == "ut" else []


def _apply(stacked: Array, rule: str, parameters: Parameters) -> Array:
    if rule == LEARNED_RULE:
        return pool(stacked, np.array(parameters))
    return fuse(stacked, rule or "mean", threshold=parameters[0] if parameters else None)


def _held_out(stacked: Array, rule: str, y: Array, folds: Array) -> Array:
    """Fuse each inner fold with numbers fitted on the others, so that fitting wins no choice."""
    fused = np.empty(stacked.shape[1:])
    for fold in np.unique(folds):
        held = folds == fold
        fused[held] = _apply(stacked[:, held], rule, _fit_rule(stacked[:, ~held], rule, y[~held]))
    return fused
