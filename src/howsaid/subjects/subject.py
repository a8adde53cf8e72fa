"""Running a saved subject on any clip set."""

from collections.abc import Mapping
from pathlib import Path

import polars as pl

from howsaid.arrays import ALL, Array, Blocks
from howsaid.classify.classifier import Classifier, answer_table
from howsaid.classify.views import LayersView
from howsaid.clips import SOURCE_KEY
from howsaid.errors import InputError
from howsaid.features.blocks import cached
from howsaid.features.extract import Features, Spec
from howsaid.files import PathLike
from howsaid.hub import refetch
from howsaid.normalise import without_speaker_means
from howsaid.regress.head import Head
from howsaid.store import Workplace
from howsaid.subjects.card import find_subject, known_clips, read_card
from howsaid.subjects.erasers import Erasers
from howsaid.systems import FINAL


class Subject:
    def __init__(self, path: PathLike) -> None:
        folder = find_subject(path)
        if folder is None:
            raise InputError(
                f"{path} holds no saved model. Give a folder such as results/tasks/TASK or "
                "results/models/MODEL."
            )
        self.folder, self.card = folder, read_card(folder)
        self.specs = {name: _located(spec, folder) for name, spec in self.card.features.items()}
        self.model = (Head if self.card.kind == "head" else Classifier).load(folder / "model")
        repaired = (folder / "erasers.json").is_file()
        self.erasers = Erasers.load(folder / "erasers") if repaired else Erasers()

    def blocks(self, clips: pl.DataFrame, place: Workplace) -> dict[str, Blocks]:
        """The stored features, each extracted when it is first read."""
        return {
            name: cached(Features(spec, clips, place).block) for name, spec in self.specs.items()
        }

    def blocks_in_use(self) -> dict[str, list[str]]:
        if isinstance(self.model, Head):
            return {name: list(self.model.mix) for name in self.specs}
        used: dict[str, set[str]] = {name: set() for name in self.specs}
        for ensemble in self.model.ensembles:
            for name, member in ensemble.members.items():
                view = member.view
                used[name].update(*view.bands if isinstance(view, LayersView) else [[ALL]])
        return {name: sorted(blocks) for name, blocks in used.items()}

    def outputs(
        self,
        clips: pl.DataFrame,
        blocks: Mapping[str, Blocks],
        systems: list[str],
        erasers: Erasers | None = None,
    ) -> dict[str, Array]:
        """(clip, output) for each system. A head has one system, `final`."""
        erasers = erasers or self.erasers
        blocks = {name: erasers.over(name, feature) for name, feature in blocks.items()}
        if self.card.normalise:
            blocks = {name: without_speaker_means(b, clips) for name, b in blocks.items()}
        if isinstance(self.model, Head):
            return {FINAL: self.model(*blocks.values())}
        blocks = {name: cached(feature) for name, feature in blocks.items()}
        return self.model.probabilities(systems, blocks, self._folds(clips))

    def answers(self, clips: pl.DataFrame, place: Workplace) -> pl.DataFrame:
        """A row for each clip: the outputs, or the label with all that says how sure it is."""
        values = self.outputs(clips, self.blocks(clips, place), [FINAL])[FINAL]
        if isinstance(self.model, Classifier):
            table = self.model.answers(FINAL, values, self._folds(clips))
            return (
                table.with_columns(protocol=pl.lit("speaker-normalised"))
                if self.card.normalise
                else table
            )
        if self.card.categorical:
            return answer_table(values, self.card.outputs)
        return pl.DataFrame(values, self.card.outputs, orient="row")

    def _folds(self, clips: pl.DataFrame) -> pl.Series:
        tested = dict(known_clips(self.folder).drop_nulls().iter_rows())
        keys = clips[SOURCE_KEY if SOURCE_KEY in clips else "audio_key"]
        return pl.Series([tested.get(key) for key in keys], dtype=pl.Int32)


def _located(spec: Spec, folder: Path) -> Spec:
    if "model" not in spec:
        return spec
    pin = spec["model"]
    return spec | {
        "model": refetch(pin) if pin["revision"] else pin | {"path": str(folder / pin["path"])}
    }
