"""The tables behind each part of the report, and what a whole run makes."""

from typing import Any

from howsaid.dag.audits import Audits
from howsaid.dag.flow import Flow, Settings

REPORT = "results/report/index.html"
_TASK_TABLES = (
    "scores",
    "predictions",
    "groups",
    "reliability",
    "risk_coverage",
    "choices",
    "layers",
    "undefined",
)


class Outputs:
    """A scope is a folder under results/: `summary`, or a task's, a model's or an audit's."""

    def __init__(self, flow: Flow, audits: Audits) -> None:
        study = self._study = flow.study
        self._flow, self._audits = flow, audits
        self.tables = {"summary": _at("summary", ("scores", "wins"))} if study.tasks else {}
        self.tables |= {f"tasks/{name}": _at(f"tasks/{name}", _TASK_TABLES) for name in study.tasks}
        for name in study.trained:
            self.tables[f"models/{name}"] = _at(
                f"models/{name}", ("scores", "predictions", "curve")
            )
        self.tables |= {f"audits/{name}": audit.tables() for name, audit in audits.each.items()}

    def everything(self) -> list[str]:
        models, audits = self._study.models, self._study.audits
        return [
            REPORT,
            *(f"results/models/{name}/model" for name, model in models.items() if model.checkpoint),
            *(
                f"results/audits/{name}/bounds.txt"
                for name, audit in audits.items()
                if audit.bounds
            ),
        ]

    def exports(self) -> list[str]:
        return [f"{audit.folder}/export" for audit in self._audits.each.values() if audit.subjects]

    def figure_settings(self, _: Any) -> Settings:
        return {"synthetic": self._study.synthetic}

    def report_inputs(self, _: Any) -> dict[str, list[str]]:
        return {
            "figures": [f"results/figures/{scope}" for scope in self.tables],
            "tables": [path for paths in self.tables.values() for path in paths],
            "clips": [path for paths in self._clips().values() for path in paths],
        }

    def report_settings(self, _: Any) -> Settings:
        return {
            "study": self._study.model_dump(mode="json"),
            "tables": self.tables,
            "clips": self._clips(),
            "downloads": self._flow.download_paths(),
        }

    def _clips(self) -> dict[str, list[str]]:
        clips = {f"tasks/{name}": [f"results/splits/{name}.parquet"] for name in self._study.tasks}
        return clips | {
            f"audits/{name}": audit.clip_sets() for name, audit in self._audits.each.items()
        }


def _at(scope: str, names: tuple[str, ...]) -> list[str]:
    return [f"results/{scope}/{name}.parquet" for name in names]
