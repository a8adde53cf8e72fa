"""When to trust an answer: conformal prediction sets, and a flag to abstain."""

import math

import numpy as np

from howsaid.arrays import Array, Fitted


class Trust(Fitted):
    error_rate: float
    set_floor: float  # A class is in the set if its probability is at least this.
    answer_floor: float  # The flag is raised where the label's probability is below this.

    @classmethod
    def fit(cls, held_out: Array, y: Array, error_rate: float) -> "Trust":
        """From out-of-fold probabilities of the training clips."""
        given = np.sort(held_out[np.arange(len(y)), y])
        rank = math.floor(error_rate * (len(y) + 1))
        order = np.argsort(-held_out.max(1), kind="stable")
        confidence, wrong = held_out.max(1)[order], (held_out.argmax(1) != y)[order]
        # One error is added, as in conformal risk control, so that few clips promise little.
        risk = (np.cumsum(wrong) + 1) / np.arange(2, len(y) + 2)
        ends_a_tie = np.append(confidence[:-1] > confidence[1:], True)
        safe = np.flatnonzero((risk <= error_rate) & ends_a_tie)
        return cls(
            error_rate=error_rate,
            set_floor=given[rank - 1] if rank else 0,
            answer_floor=confidence[safe[-1]] if len(safe) else 2,
        )

    def sets(self, probabilities: Array) -> Array:
        """Which classes each clip's set holds. It always holds the label."""
        return probabilities >= np.minimum(self.set_floor, probabilities.max(1, keepdims=True))

    def abstains(self, probabilities: Array) -> Array:
        return probabilities.max(1) < self.answer_floor
