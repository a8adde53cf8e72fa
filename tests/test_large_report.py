"""The report of a dozen tasks with 24 classes each."""

import shutil
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from browser import opened
from sounds import paper_clips

from howsaid.arrays import codes
from howsaid.classify.scores import count_wins, score_task
from howsaid.classify.task import run_task
from howsaid.classify.views import Source
from howsaid.config.load import parse_study
from howsaid.corpora.prepare import prepare
from howsaid.dag.audits import Audits
from howsaid.dag.flow import Flow
from howsaid.dag.outputs import REPORT, Outputs
from howsaid.files import write_json, write_table
from howsaid.report.draw import draw_scope
from howsaid.report.page import write_report
from howsaid.report.results import Results

NAMES = [f"task{number}" for number in range(12)]
TASK = {"corpus": "c", "target": "label", "features": ["a", "b"], "recipe": "paper"}
STUDY = parse_study(
    {
        "corpora": {"c": {"path": "c.csv"}},
        "features": {"a": {"kind": "opensmile"}, "b": {"kind": "opensmile"}},
        "tasks": dict.fromkeys(NAMES, TASK | {"split": {"test": 0.3}}),
        "report": {"audio": False},
    }
)


def task_tables():
    task, rng = STUDY.tasks[NAMES[0]], np.random.default_rng(0)
    clips = prepare(task, {"c": paper_clips(6, 3, 24)}, 0)
    means = rng.normal(size=(24, 10))[codes(clips["label"])]
    blocks = {name: rng.normal(means).astype(np.float32) for name in task.features}
    sources = {name: Source("opensmile", [], lambda _, x=x: x) for name, x in blocks.items()}
    _, predictions, choices, layers = run_task(task, clips, sources, seed=0, cores=1)
    undefined = pl.DataFrame({"file": ["x.wav"], "feature": "a", "undefined": 3})
    scores = score_task(predictions, protocol="unseen speakers", by_speaker=True, seed=0)
    return scores | {
        "predictions": predictions,
        "choices": choices,
        "layers": layers,
        "undefined": undefined,
    }


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder, tables, flow = tmp_path_factory.mktemp("large"), task_tables(), Flow(STUDY)
    results = Results(**Outputs(flow, Audits(flow)).report_settings(None))
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        for path in (path for name in NAMES for path in results.tables[f"tasks/{name}"]):
            write_table(tables[Path(path).stem], path)
        scores = pl.concat(tables["scores"].with_columns(task=pl.lit(name)) for name in NAMES)
        write_table(scores, "results/summary/scores.parquet")
        write_table(count_wins(scores), "results/summary/wins.parquet")
        write_json({"format": 1, "sides": [], "notes": {}, "skipped": []}, "results/check.json")
        for scope in ("summary", f"tasks/{NAMES[0]}"):
            draw_scope(scope, results.tables[scope], synthetic=False)
        for name in NAMES[1:]:
            shutil.copytree(f"results/figures/tasks/{NAMES[0]}", f"results/figures/tasks/{name}")
        write_report(results)
    return folder / REPORT


@pytest.mark.parametrize("width", [1200, 380])
def test_the_overview_comes_first_and_each_task_unfolds(report, width):
    with opened(report, width) as page:
        assert page.locator(".findings li").count() == 12
        assert page.locator(".cautions li").count() == 2  # Each holds for all tasks.
        assert page.locator("img:visible").count() == 2
        page.click("[id='tasks/task7'] > details > summary")
        assert page.locator("[id='tasks/task7'] img:visible").count() == 5
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert page.locator("audio").count() == 0
