"""Each rule's inputs and its own slice of the study, as plain values."""

import math
import re
from collections.abc import Iterable
from typing import Any

from howsaid.config.audits import VOICES
from howsaid.config.study import Study
from howsaid.corpora.manifest import DEMO_TABLE
from howsaid.dag.changes import corpus_state, signature
from howsaid.fingerprint import digest

Settings = dict[str, Any]
DEMO_VOICES = VOICES[:2]


class Flow:
    def __init__(self, study: Study) -> None:
        self.study = study
        self.common = {"seed": study.seed, "store": study.store}
        wanted = [("voice", voice) for voice in DEMO_VOICES if study.synthetic]
        wanted += [("model", feature.model) for feature in study.features.values() if feature.model]
        wanted += [
            ("model", model.checkpoint) for model in study.models.values() if model.checkpoint
        ]
        for audit in study.audits.values():
            wanted += [("model", audit.recogniser), ("parser", audit.parser)]
            wanted += [
                ("voice", voice) for voice in (*audit.voices, audit.resynthesis.voice) if voice
            ]
        self._downloads = {_slug(*download): download for download in wanted}

    @staticmethod
    def one_of(names: Iterable[str]) -> str:
        """A wildcard constraint. With no names it matches nothing."""
        return "|".join(map(re.escape, names)) or "(?!)"

    @staticmethod
    def download(kind: str, name: str) -> str:
        return f"results/downloads/{_slug(kind, name)}.json"

    def download_paths(self) -> list[str]:
        return [self.download(*download) for download in self._downloads.values()]

    def voices(self, names: Iterable[str]) -> dict[str, str]:
        return {name: self.download("voice", name) for name in names}

    def download_settings(self, wildcards: Any) -> Settings:
        kind, name = self._downloads[wildcards.download]
        local = name.partition(":")[2] if kind == "parser" else name.removeprefix("espnet:")
        return {"kind": kind, "name": name, "files": signature(local)}

    def demo_settings(self, _: Any) -> Settings:
        return self.common | {"voices": self.voices(DEMO_VOICES)}

    def demo_table(self, wildcards: Any) -> list[str]:
        names = [wildcards.corpus] if hasattr(wildcards, "corpus") else self.study.corpora
        return [DEMO_TABLE] * any(self.study.corpora[name].layout == "demo" for name in names)

    def check_settings(self, _: Any) -> Settings:
        audits = self.study.audits.values()
        return {
            "store": self.study.store,
            "study": self.study.model_dump(mode="json", exclude={"report"}),
            "corpora": [corpus_state(corpus).signature for corpus in self.study.corpora.values()],
            "suites": [
                signature(audit.checklist.suite, audit.checklist.templates) for audit in audits
            ],
        }

    def corpus_settings(self, wildcards: Any) -> Settings:
        corpus = self.study.corpora[wildcards.corpus]
        return {
            "store": self.study.store,
            "corpus": corpus.model_dump(mode="json"),
            "files": corpus_state(corpus).signature,
        }

    def corpora(self, wildcards: Any) -> list[str]:
        names = self.study.learners[wildcards.name].corpus or []
        return [f"results/corpora/{name}.parquet" for name in names]

    def split_settings(self, wildcards: Any) -> Settings:
        section = "task" if wildcards.name in self.study.tasks else "model"
        return {
            "seed": self.study.seed,
            section: self.study.learners[wildcards.name].model_dump(mode="json"),
        }

    def spec(self, name: str) -> Settings:
        """A feature's spec, with its model as the path of its download."""
        feature = self.study.features[name]
        if feature.kind == "praat":
            return {"kind": "praat", "pitch_range": list(feature.pitch_range)}
        if feature.kind != "encoder":
            return {"kind": feature.kind}
        return {
            "kind": "encoder",
            "model": self.download("model", str(feature.model)),
            "precision": feature.precision or self.study.precision,
            "depth": feature.depth,
        }

    def feature_settings(self, wildcards: Any) -> Settings:
        return {
            "store": self.study.store,
            "features": {wildcards.feature: self.spec(wildcards.feature)},
        }

    def kinds(self, name: str) -> list[str]:
        """The extractors that a feature, task or model may run."""
        if name in self.study.features:
            return [self.study.features[name].kind]
        if name in self.study.models and self.study.models[name].checkpoint:
            return ["encoder", "logits", "opensmile", "praat"]
        return [self.study.features[feature].kind for feature in self._features_of(name)]

    def encoder_pins(self, name: str) -> list[str]:
        return [
            spec["model"] for spec in map(self.spec, self._features_of(name)) if "model" in spec
        ]

    def extracted(self, wildcards: Any) -> list[str]:
        """The shards of features that a task or a model reads."""
        model = self.study.models.get(wildcards.name)
        if model and model.train == "transformer" and model.head_init == "random":
            return []
        return [
            f"results/features/{feature}/{corpus}/{shard}.parquet"
            for feature in self._features_of(wildcards.name)
            for corpus in self.study.learners[wildcards.name].corpus or []
            for shard in self.shards(self.clips_in(corpus))
        ]

    def learner_settings(self, wildcards: Any) -> Settings:
        specs = {feature: self.spec(feature) for feature in self._features_of(wildcards.name)}
        return self.common | self.split_settings(wildcards) | {"features": specs}

    def checkpoint_pin(self, wildcards: Any) -> str:
        return self.download("model", str(self.study.models[wildcards.name].checkpoint))

    def checkpoint_settings(self, wildcards: Any) -> Settings:
        target = self.study.models[wildcards.name].target
        return {"store": self.study.store, "target": target, "precision": self.study.precision}

    def clips_in(self, corpus: str) -> int:
        return corpus_state(self.study.corpora[corpus]).clips

    def shards(self, clips: int) -> list[str]:
        """Their names. The count is a power of two, so it seldom changes as a corpus grows."""
        count = 2 ** math.ceil(math.log2(max(1, clips / self.study.shard_size)))
        return [f"{shard}-of-{count}" for shard in range(1, count + 1)]

    def clips(self, wildcards: Any) -> int:
        """About how many clips a job reads, for sizing its resources."""
        if hasattr(wildcards, "corpus"):
            names = [wildcards.corpus]
        elif hasattr(wildcards, "audit"):
            names = [name for name in [self.study.audits[wildcards.audit].corpus] if name]
        else:
            names = self.study.learners[wildcards.name].corpus or []
        return sum(map(self.clips_in, names)) // int(getattr(wildcards, "shards", 1))

    def sized(self, base: int, per_thousand_clips: float) -> Any:
        """A resource that grows with the input, and by half on each retry."""

        def resource(wildcards: Any, attempt: int) -> int:
            first = base + per_thousand_clips * self.clips(wildcards) / 1000
            return round(first * 1.5 ** (attempt - 1))

        return resource

    def training_memory(self, wildcards: Any, attempt: int) -> int:
        whole = self.study.models[wildcards.name].train == "transformer"
        return self.sized(16000 if whole else 6000, 50)(wildcards, attempt)

    def _features_of(self, name: str) -> list[str]:
        if name in self.study.features:
            return [name]
        if name in self.study.tasks:
            return self.study.tasks[name].features
        return [encoder for encoder in [self.study.models[name].encoder] if encoder]


def _slug(kind: str, name: str) -> str:
    readable = re.sub(r"[^A-Za-z0-9]+", "-", name).strip("-")[-40:]
    return f"{kind}-{readable}-{digest(name)[:6]}"
