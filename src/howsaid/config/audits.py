"""The section that describes audits."""

from typing import Annotated, Literal, Self

from pydantic import Field, PositiveInt, model_validator

from howsaid.config.base import Choices, Column, Labels, Name, Section, Share

Probe = Literal["resynthesis", "checklist", "layers", "grid", "erasure"]
TextSource = Literal["corpus", "recognised"]
VOICES = ["en_US-ljspeech-medium", "en_US-john-medium", "en_GB-cori-high"]


class Resynthesis(Section):
    text: TextSource = "corpus"
    """Speak the corpus's own transcripts where it has them, or always the recognised ones."""
    voice: str | None = None
    """The first of the audit's voices by default."""


class Checklist(Section):
    suite: str | None = None
    """A table of sentences in place of ours."""
    templates: str | None = None
    """A YAML file of templates and word lists in place of ours."""
    words: Annotated[int, Field(ge=3)] | None = None
    """Words for each polarity. All by default."""
    sentences: PositiveInt = 2
    """Sentences for each word in each test."""

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if self.suite:
            self.refuse({"templates"}, "beside suite")
        return self


class Layers(Section):
    probes: Choices[Literal["ridge", "network"]] = ["ridge"]
    text: TextSource = "corpus"
    clips: Annotated[int, Field(ge=30)] | None = None
    """Probe at most this many clips."""
    epochs: PositiveInt = 100


class Grid(Section):
    sentences: Annotated[int, Field(ge=2)] = 6
    """Sentences for each polarity."""
    corpus: Name | None = None
    """Your own recordings in place of synthetic speech."""
    text_label: Column = "text_label"
    tone_label: Column = "tone_label"


class Erasure(Section):
    concepts: Choices[Literal["sentiment", "negation"]] = ["sentiment", "negation"]


class Bound(Section):
    subject: str
    output: str
    max_words: Annotated[float, Field(ge=0, le=1)] | None = None
    """The largest share of variance that words may have."""
    min_tone: Annotated[float, Field(ge=0, le=1)] | None = None

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if self.max_words is None and self.min_tone is None:
            raise ValueError("give max_words or min_tone")
        return self


class Audit(Section):
    subjects: Labels
    """Models, tasks, TASK/SYSTEM or, for `layers` alone, encoders."""
    corpus: Name | None = None
    probes: Choices[Probe] = ["resynthesis", "checklist", "layers", "grid"]
    clips: Annotated[int, Field(ge=10)] | None = None
    """Score at most this many of the corpus's held-out clips."""
    voices: Labels = VOICES
    """Piper voices by name or .onnx file; espnet:NAME or espnet:FILE.zip."""
    recogniser: str = "facebook/wav2vec2-base-960h"
    """A CTC or Whisper checkpoint."""
    parser: Annotated[str, Field(pattern=r"^(spacy|stanza)(:.+)?$")] = "spacy"
    """spacy or stanza, with :FOLDER for a model of your own."""
    error_rate: Share = 0.05
    """The chance of flagging any CheckList effect in a subject that has none."""
    resynthesis: Resynthesis = Resynthesis()
    checklist: Checklist = Checklist()
    layers: Layers = Layers()
    grid: Grid = Grid()
    erasure: Erasure = Erasure()
    bounds: list[Bound] = Field(default_factory=list)

    @property
    def sources(self) -> list[str]:
        """The models, tasks and encoders behind the subjects."""
        return list(dict.fromkeys(subject.split("/")[0] for subject in self.subjects))

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if not self.corpus and (needy := {"resynthesis", "layers"} & set(self.probes)):
            raise ValueError(
                f"{' and '.join(sorted(needy))} need a corpus; without one, set "
                "probes: [checklist, grid]"
            )
        if self.bounds and "grid" not in self.probes:
            raise ValueError("bounds need the grid among the probes")
        if "erasure" in self.probes and self.checklist.sentences < 2:
            raise ValueError("erasure needs checklist.sentences of 2 or more, to hold some out")
        return self
