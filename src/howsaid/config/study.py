"""A whole study, and the references between its sections."""

from collections.abc import Iterator
from typing import Literal

from pydantic import Field, NonNegativeInt, PositiveInt

from howsaid.config.audits import Audit
from howsaid.config.base import Labels, Name, Section
from howsaid.config.data import Corpus, Feature, Precision
from howsaid.config.subjects import Model, Task
from howsaid.errors import choices
from howsaid.systems import FINAL, fusions


class Report(Section):
    title: str = "howsaid report"
    audio: bool = True
    """Set to false to leave your corpus's audio, and all made from it, out of the report."""


class Study(Section):
    corpora: dict[Name, Corpus] = Field(default_factory=dict)
    features: dict[Name, Feature] = Field(default_factory=dict)
    tasks: dict[Name, Task] = Field(default_factory=dict)
    models: dict[Name, Model] = Field(default_factory=dict)
    audits: dict[Name, Audit] = Field(default_factory=dict)
    report: Report = Report()
    seed: NonNegativeInt = 0
    precision: Precision = "fast"
    """fast is bfloat16 where the hardware has it; exact is float32."""
    on_bad_clip: Literal["stop", "skip"] = "stop"
    store: str = "results/store"
    """Where per-clip results are kept. Studies may share one."""
    shard_size: PositiveInt = 5000
    """Clips that one extraction job takes, at most about."""
    only: Labels | None = None
    """Run just these tasks, models or audits, and need only their corpora: --config only=NAME."""

    @property
    def synthetic(self) -> bool:
        return any(corpus.layout == "demo" for corpus in self.corpora.values())

    @property
    def trained(self) -> dict[str, Model]:
        return {name: model for name, model in self.models.items() if model.encoder}

    @property
    def external(self) -> list[str]:
        return [name for name, model in self.models.items() if model.predictions]

    @property
    def learners(self) -> dict[str, Task | Model]:
        """All that is trained here, and so has a split."""
        return {**self.tasks, **self.trained}

    @property
    def encoders(self) -> list[str]:
        return [name for name, feature in self.features.items() if feature.kind == "encoder"]

    def reported(self, audit: Audit) -> list[str]:
        """The audit's subjects that predict. A task brings its members along."""
        subjects = []
        for subject in audit.subjects:
            if subject not in self.features:
                subjects.append(subject)
            if subject in self.tasks and len(self.tasks[subject].features) > 1:
                subjects += [f"{subject}/{member}" for member in self.tasks[subject].features]
        return list(dict.fromkeys(subjects))

    def narrowed(self) -> "Study":
        """The part of the study that `only` asks for, with all that it refers to."""
        if not self.only:
            return self
        audits = {name: audit for name, audit in self.audits.items() if name in self.only}
        names = {*self.only, *(source for audit in audits.values() for source in audit.sources)}
        tasks = {name: task for name, task in self.tasks.items() if name in names}
        models = {name: model for name, model in self.models.items() if name in names}
        features = names.union(*(task.features for task in tasks.values()))
        features |= {model.encoder for model in models.values() if model.encoder}
        corpora = {name for audit in audits.values() for name in (audit.corpus, audit.grid.corpus)}
        corpora.update(*(self.learners[name].corpus or [] for name in names & set(self.learners)))
        return self.model_copy(
            update={
                "corpora": {name: c for name, c in self.corpora.items() if name in corpora},
                "features": {name: f for name, f in self.features.items() if name in features},
                "tasks": tasks,
                "models": models,
                "audits": audits,
                "only": None,
            }
        )

    def broken_references(self) -> Iterator[str]:
        yield from _among("only", self.only or [], [*self.tasks, *self.models, *self.audits])
        if not self.corpora and not self.audits:
            yield "corpora is missing. For example: corpora: {calls: {path: data/calls.csv}}"
        names = [name.casefold() for name in (*self.features, *self.tasks, *self.models)]
        for name in sorted({name for name in names if names.count(name) > 1}):
            yield f"{name!r} names more than one feature, task or model; rename one"
        if FINAL in self.features:
            yield f"features.{FINAL}: that name is kept for the chosen system"
        for name, task in self.tasks.items():
            yield from _among(f"tasks.{name}.corpus", task.corpus, list(self.corpora))
            yield from _among(f"tasks.{name}.features", task.features, list(self.features))
        for name, model in self.trained.items():
            yield from _among(f"models.{name}.corpus", model.corpus or [], list(self.corpora))
            yield from _among(f"models.{name}.encoder", [model.encoder], self.encoders)
        for name, audit in self.audits.items():
            yield from self._broken_in_audit(f"audits.{name}", audit)

    def _broken_in_audit(self, key: str, audit: Audit) -> Iterator[str]:
        yield from _among(f"{key}.corpus", [audit.corpus], list(self.corpora))
        yield from _among(f"{key}.grid.corpus", [audit.grid.corpus], list(self.corpora))
        known = [*self.models, *self.tasks, *(self.encoders if "layers" in audit.probes else [])]
        for name, task in self.tasks.items():
            known += [f"{name}/{s}" for s in (*task.features, *fusions(task.features, task.recipe))]
        yield from _among(f"{key}.subjects", audit.subjects, known)
        if set(audit.probes) != {"layers"} and not self.reported(audit):
            yield f"{key}.probes: encoders predict nothing, so set probes: [layers]"
        yield from _among(f"{key}.bounds", [b.subject for b in audit.bounds], self.reported(audit))


def _among(key: str, names: list[str] | list[str | None], valid: list[str]) -> Iterator[str]:
    for name in names:
        if name is not None and name not in valid:
            yield f"{key}: {name!r} is not defined for this use. {choices(name, valid)}"
