"""The sections that describe what predicts: tasks and models."""

from typing import Annotated, Literal, Self

from pydantic import Field, PositiveFloat, PositiveInt, model_validator

from howsaid.config.base import DISTINCT, ONE_OR_MORE, Column, Labels, Name, Section, Share
from howsaid.config.data import Split
from howsaid.limits import MOST_MEMBERS


class Task(Section):
    corpus: Labels
    """One corpus, or several."""
    target: Column
    features: Annotated[Labels, Field(max_length=MOST_MEMBERS)]
    recipe: Literal["tuned", "paper"] = "tuned"
    split: Split = Split()
    smote: bool = False
    """Balance the training data by SMOTE. For the paper's recipe."""
    normalise: Literal["speaker"] | None = None
    """Remove each speaker's mean from the features: a protocol of its own."""
    error_rate: Share = 0.1
    """Of prediction sets, and among the answers that are not flagged to abstain."""

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.recipe != "paper":
            self.refuse({"smote"}, "for the tuned recipe, which chooses class weights")
        if self.target == "speaker":
            self.refuse({"normalise"}, "when the target is the speaker")
        self.split.refuse({"dev"}, "for a task, which tunes on inner folds")
        return self


class Training(Section):
    """The probing paper's settings are the defaults."""

    epochs: PositiveInt = 5
    learning_rate: PositiveFloat = 1e-4
    batch_size: Annotated[int, Field(ge=2)] = 32
    crop_seconds: Annotated[float, Field(ge=1, le=30)] = 8.0
    blocks: PositiveInt | None = None
    """Train only this many of the top blocks. All by default."""
    head_init: Literal["ridge", "random"] = "ridge"
    """Start the head from a ridge fit on the training clips, or at random."""
    step_seconds: PositiveFloat = 64.0
    """Audio in one forward pass. A larger batch accumulates its gradient."""


class Model(Training):
    encoder: Name | None = None
    corpus: Labels | None = None
    targets: Annotated[list[Column], ONE_OR_MORE, DISTINCT] = Field(default_factory=list)
    train: Literal["head", "transformer"] = "head"
    split: Split = Split()
    checkpoint: str | None = None
    """A published classifier or regressor, or a folder that howsaid saved."""
    predictions: str | None = None
    """A table of what a model that howsaid cannot load said about the exported audio."""
    target: Column | None = None
    """The column that a checkpoint's or a table's classes are scored against."""

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if sum(bool(source) for source in (self.encoder, self.checkpoint, self.predictions)) != 1:
            raise ValueError("give one of encoder, checkpoint and predictions")
        if self.encoder:
            if not self.corpus or not self.targets:
                raise ValueError("a model that is trained needs corpus and targets")
            self.refuse({"target"}, "for a regressor; use targets")
            self.split.refuse({"folds"}, "for a model, which has one test set")
            if self.train == "head":
                self.refuse({"blocks"}, "with train: head")
        else:
            unused = {"corpus", "targets", "train", "split", *Training.model_fields}
            self.refuse(unused, "for a model that is not trained here")
        return self
