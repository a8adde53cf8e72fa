"""The sections that describe data: corpora, features and splits."""

import codecs
from typing import Annotated, Literal, Self

from pydantic import Field, PositiveFloat, PositiveInt, field_validator, model_validator

from howsaid.config.base import Column, Label, Labels, Section, Share

Layout = Literal[
    "table", "folders", "demo", "ravdess", "emodb", "turev", "polish", "emns", "kbes", "vivae",
    "jnv", "iemocap", "msp-podcast",
]  # fmt: skip
ShareOrNames = Annotated[Share | Labels, Field(union_mode="left_to_right")]
Precision = Literal["fast", "exact", "bfloat16"]
_LANGUAGES = {
    "emodb": "de",
    "turev": "tr",
    "polish": "pl",
    "kbes": "bn",
    "jnv": "ja",
    "vivae": "zxx",
}


class Corpus(Section):
    path: str | dict[Label, str] | None = None
    """A table, a layout's folder, or one table for each split: {train: a.csv, test: b.csv}."""
    layout: Layout = "table"
    language: str | None = None
    """An ISO 639 code. The layout's own by default, else en."""
    audio_root: str | None = None
    """Where a table's audio paths start. The table's folder by default."""
    encoding: str = "utf-8-sig"
    sheet: str | None = None
    """The sheet of a workbook that has several."""
    columns: dict[Column, Column] = Field(default_factory=dict)
    """Our name for a column, then the table's: {file: FileName}."""
    map: dict[Column, dict[Label, Label]] = Field(default_factory=dict)
    """Labels to rename or merge: {emotion: {excited: happy}}."""
    keep: dict[Column, Labels] = Field(default_factory=dict)
    """Keep only the rows with these labels, after `map`."""
    ranges: dict[Column, tuple[float, float]] = Field(default_factory=dict)
    """The ends of a rating scale, which become 0 and 1: {arousal: [1, 7]}."""

    @property
    def english(self) -> bool:
        language = self.language or _LANGUAGES.get(self.layout, "en")
        return language.casefold().replace("_", "-").split("-")[0] in ("en", "eng", "english")

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, name: str) -> str:
        try:
            return "utf-8-sig" if codecs.lookup(name).name == "utf-8" else name
        except LookupError:
            raise ValueError(f"unknown encoding {name!r}; try cp1252 or utf-16") from None

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.layout == "demo":
            self.refuse({"path"}, "for the demo corpus, which is made")
        elif not self.path:
            raise ValueError("path is missing")
        if self.layout != "table":
            self.refuse({"audio_root", "sheet"}, "for a layout")
            if isinstance(self.path, dict):
                raise ValueError("a layout takes one folder as its path")
        if any(low >= high for low, high in self.ranges.values()):
            raise ValueError("a range goes from its low end to its high end")
        return self


class Feature(Section):
    kind: Literal["opensmile", "praat", "encoder"]
    model: str | None = None
    """A hub name, with @revision if you like, or a folder."""
    depth: PositiveInt | None = None
    """Use only the encoder's first blocks."""
    precision: Precision | None = None
    """Overrides the study's."""
    pitch_range: tuple[Annotated[float, Field(ge=50)], PositiveFloat] = (75.0, 600.0)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.kind != "encoder":
            self.refuse({"model", "depth", "precision"}, f"for kind {self.kind}")
        elif not self.model:
            raise ValueError("an encoder needs a model")
        if self.kind != "praat":
            self.refuse({"pitch_range"}, f"for kind {self.kind}")
        if self.pitch_range[0] >= self.pitch_range[1]:
            raise ValueError("pitch_range goes from floor to ceiling")
        return self


class Split(Section):
    by: Literal["speaker", "clip", "corpus"] = "speaker"
    column: Column | None = None
    """A column of train, dev and test; or of fold names."""
    folds: Annotated[int, Field(ge=2)] | list[Labels] | None = None
    """A count, or the speakers that each fold tests."""
    test: ShareOrNames | None = None
    """A share, or the speakers, corpora or column values to test on."""
    dev: ShareOrNames | None = None
    """For models: the share, or the speakers, that choose the best epoch."""
    allow_overlap: bool = False
    """Accept the same audio in training and test. Every score is then marked."""

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.column:
            self.refuse({"by", "folds"}, "beside column")
            if isinstance(self.test, float):
                raise ValueError("beside column, test lists the column's values")
        if self.test is not None:
            self.refuse({"folds"}, "beside test")
        if self.by == "clip" and any(
            isinstance(x, list) for x in (self.test, self.folds, self.dev)
        ):
            raise ValueError("by clip, folds is a count and test is a share")
        return self
