"""A task's trained model: one ensemble for each fold, and one for audio that no fold tested."""

from collections.abc import Iterator, Mapping

import numpy as np
import polars as pl

from howsaid.arrays import Array, Blocks, Fitted, rows_of
from howsaid.classify.ensemble import Ensemble
from howsaid.metrics import uncertainty
from howsaid.systems import FINAL


class Classifier(Fitted):
    """The last ensemble takes new audio: the only one of a holdout, or one fitted on all folds."""

    classes: list[str]
    ensembles: list[Ensemble]

    def probabilities(
        self, systems: list[str], blocks: Mapping[str, Blocks], folds: pl.Series
    ) -> dict[str, Array]:
        """A clip that a fold tested goes to that fold's ensemble, which never saw it."""
        found = {system: np.empty((len(folds), len(self.classes))) for system in systems}
        for ensemble, rows in self._routes(folds):
            own = {name: rows_of(feature, rows) for name, feature in blocks.items()}
            for system, values in ensemble.probabilities(systems, own).items():
                found[system][rows] = values
        return found

    def answers(self, system: str, probabilities: Array, folds: pl.Series) -> pl.DataFrame:
        """`answer_table`, with a prediction set and an abstain flag for `final`."""
        table = answer_table(probabilities, self.classes)
        if system != FINAL:
            return table
        sets, abstains = np.empty(probabilities.shape, bool), np.empty(len(folds), bool)
        for ensemble, rows in self._routes(folds):
            sets[rows] = ensemble.trust.sets(probabilities[rows])
            abstains[rows] = ensemble.trust.abstains(probabilities[rows])
        ranked = np.argsort(-probabilities, axis=1, kind="stable")
        listed = [
            [self.classes[k] for k in order[: s.sum()]]
            for order, s in zip(ranked, sets, strict=True)
        ]
        return table.with_columns(prediction_set=pl.Series(listed), abstain=abstains)

    def _routes(self, folds: pl.Series) -> Iterator[tuple[Ensemble, Array]]:
        route = folds.fill_null(len(self.ensembles) - 1).to_numpy()
        for number in np.unique(route):
            yield self.ensembles[number], np.flatnonzero(route == number)


def answer_table(probabilities: Array, classes: list[str]) -> pl.DataFrame:
    """The label, which is always the argmax; its uncertainty; and a column for each class."""
    return pl.DataFrame(
        {
            "prediction": pl.Series(classes).gather(probabilities.argmax(1)),
            "uncertainty": uncertainty(probabilities),
            **{f"p_{name}": probabilities[:, index] for index, name in enumerate(classes)},
        }
    )
