"""What each of an audit's rules needs, which depends on the probes that it asks for."""

from collections.abc import Callable, Iterable
from typing import Any

from howsaid.config.audits import Audit
from howsaid.dag.changes import signature
from howsaid.dag.flow import Flow, Settings

Files = dict[str, str | list[str]]
_PLANNED_BY = {"subjects", "corpus", "probes", "clips", "layers"}


class AuditFlow:
    def __init__(self, flow: Flow, name: str) -> None:
        self._flow, self._study = flow, flow.study
        self.audit: Audit = flow.study.audits[name]
        self.folder = f"results/audits/{name}"
        self.subjects = self._study.reported(self.audit)
        corpus = self._study.corpora.get(self.audit.corpus or "")
        self.english = bool(corpus and corpus.english)
        self.predictors = [s for s in self.audit.sources if s not in self._study.features]
        self.loadable = [s for s in self.audit.sources if s not in self._study.external]

    def has(self, *probes: str) -> bool:
        return bool(set(probes) & set(self.audit.probes))

    def settings(self, *keys: str) -> Settings:
        """The named keys of the audit, and its subjects."""
        own = self.audit.model_dump(mode="json", include=set(keys))
        return self._flow.common | own | {"subjects": self.subjects}

    def tables(self) -> list[str]:
        """The audit's result tables."""
        names = ["layers", "ratios"] * (self.has("layers") and bool(self.loadable))
        names += ["transcripts"] * (self.english and self.has("resynthesis", "layers"))
        if self.subjects:
            names += self.evidence() + ["verdict"] * bool(self.evidence())
            names += ["checklist"] * self.has("checklist")
            names += ["grid", "conflict", "follows"] * self.has("grid")
            names += ["negation"] * (self.english and self.has("layers"))
            names += ["erasure"] * (self.has("erasure") and bool(self._erasable()))
        return self._at(names)

    def evidence(self) -> list[str]:
        tables = {"resynthesis": "resynthesis", "checklist": "contrasts", "grid": "reliance"}
        return [table for probe, table in tables.items() if self.has(probe)]

    def verdict_inputs(self) -> list[str]:
        return self._at(self.evidence())

    def clip_sets(self) -> list[str]:
        scored = bool(self.audit.corpus) and self.has("resynthesis", "layers", "erasure")
        names = ["original"] * scored
        names += ["resynthesised"] * (self.has("resynthesis") and self.english)
        names += ["wordless"] * self.has("resynthesis")
        names += ["checklist"] * self.has("checklist", "erasure")
        names += ["grid"] * self.has("grid")
        return self._at(f"clips/{name}" for name in names if self.subjects)

    def predictions(self) -> list[str]:
        return self._at(f"predictions/{source}" for source in self.predictors)

    def errors(self) -> list[str]:
        return self._at(f"layers/{source}" for source in self.loadable)

    def erasures(self) -> list[str]:
        return self._at(f"erasure/{source}" for source in self._erasable())

    def shards(self, stage: str) -> list[str]:
        """What the jobs that work ahead of a stage write. One shard needs no such job."""
        if not self.audit.corpus:
            return []
        limits = [self.audit.clips]
        if self.has("layers") and stage not in ("resynthesise", "remove_words"):
            limits.append(self.audit.layers.clips)
        total = self._flow.clips_in(self.audit.corpus)
        names = self._flow.shards(max(min(limit or total, total) for limit in limits))
        return self._at(f"shards/{stage}/{name}" for name in names if len(names) > 1)

    def heard(self, source: str) -> Files:
        """The clips whose features a source is asked for."""
        return {
            "clips": self.clip_sets() if source in self.predictors else [],
            "targets": self._at(["targets"] * self.has("layers")),
        }

    def plan_inputs(self) -> Files:
        checkpoints = [
            s for s in self.loadable if s in self._study.models and s not in self._study.trained
        ]
        return {
            "corpus": f"results/corpora/{self.audit.corpus}.parquet",
            "splits": [
                f"results/splits/{s}.parquet"
                for s in self.audit.sources
                if s in self._study.learners
            ],
            "checkpoints": [
                self._flow.download("model", str(self._study.models[s].checkpoint))
                for s in checkpoints
            ],
        }

    def plan_settings(self) -> Settings:
        """The plan reads much of the study, so it gets all that this audit refers to."""
        study, sources = self._study, self.audit.sources
        return {
            "audit": self.audit.model_dump(mode="json", include=_PLANNED_BY),
            "study": study.model_dump(
                mode="json",
                include={
                    "seed": True,
                    "corpora": {str(self.audit.corpus)},
                    **{section: set(sources) for section in ("features", "tasks", "models")},
                },
            ),
        }

    def recogniser(self) -> str:
        return self._flow.download("model", self.audit.recogniser)

    def parser(self) -> str:
        return self._flow.download("parser", self.audit.parser)

    def transcribe_settings(self) -> Settings:
        return {"store": self._study.store, "precision": self._study.precision}

    def resynthesis_settings(self) -> Settings:
        voice = self.audit.resynthesis.voice or self.audit.voices[0]
        return self.settings("resynthesis") | {"voices": self._flow.voices([voice])}

    def spoken_settings(self) -> Settings:
        suite = self.audit.checklist
        return {
            "store": self._study.store,
            **self.audit.model_dump(mode="json", include={"checklist", "grid"}),
            "voices": self._flow.voices(self.audit.voices),
            "files": signature(suite.suite, suite.templates),
        }

    def grid_inputs(self) -> Files:
        if self.audit.grid.corpus:
            return {"corpus": f"results/corpora/{self.audit.grid.corpus}.parquet"}
        return {"voices": list(self._flow.voices(self.audit.voices).values())}

    def linguistic(self) -> list[str]:
        return self._at(["linguistic"] * self.english)

    def planned(self) -> list[str]:
        return self._at(["clips/planned"] * bool(self.audit.corpus))

    def score_settings(self) -> Settings:
        models = self._study.models
        foreign = [s for s in self.subjects if s in models and not models[s].encoder]
        return self.settings() | {"foreign": foreign}

    def _erasable(self) -> list[str]:
        return [source for source in self.loadable if source in self.predictors]

    def _at(self, names: Iterable[str]) -> list[str]:
        return [f"{self.folder}/{name}.parquet" for name in names]


class Audits:
    """Gives rules their functions of wildcards: `audits(AuditFlow.clip_sets)`."""

    def __init__(self, flow: Flow) -> None:
        self._flow, self._study = flow, flow.study
        self.each = {name: AuditFlow(flow, name) for name in flow.study.audits}

    def __call__(self, method: Callable[..., Any], *arguments: str) -> Callable[[Any], Any]:
        return lambda wildcards: method(self.each[wildcards.audit], *arguments)

    def voices(self, method: Callable[[AuditFlow], Settings]) -> Callable[[Any], list[str]]:
        return lambda wildcards: list(method(self.each[wildcards.audit])["voices"].values())

    def subject(self, wildcards: Any) -> str:
        """A source's saved folder; for a bare encoder, its download."""
        if wildcards.source in self._study.features:
            return self._flow.spec(wildcards.source)["model"]
        section = "tasks" if wildcards.source in self._study.tasks else "models"
        return f"results/{section}/{wildcards.source}/model"

    def heard(self, wildcards: Any) -> Files:
        return self.each[wildcards.audit].heard(wildcards.source)

    def embedded(self, wildcards: Any) -> list[str]:
        return self.each[wildcards.audit].shards(f"embed/{wildcards.source}")

    def layer_settings(self, wildcards: Any) -> Settings:
        source, audit = wildcards.source, self.each[wildcards.audit].audit
        bare = {source: self._flow.spec(source)} if source in self._study.features else {}
        return self._flow.common | {
            "layers": audit.layers.model_dump(mode="json"),
            "features": bare,
        }

    def returned_settings(self, wildcards: Any) -> Settings:
        model = self._study.models[wildcards.source]
        return {
            "path": model.predictions,
            "target": model.target,
            "files": signature(model.predictions),
        }
