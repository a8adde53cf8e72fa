"""What the benchmarks share: their arguments, running a study, and printing a table."""

import argparse
import json
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl
from joblib import cpu_count

from howsaid.config.data import Corpus
from howsaid.config.load import read_yaml
from howsaid.corpora.manifest import read_manifest
from howsaid.corpora.scan import scan
from howsaid.store import Workplace

HOWSAID = Path(sys.executable).with_name("howsaid")
STUDIES = Path(__file__).parents[1] / "studies"
W2V2 = {"kind": "encoder", "model": "facebook/wav2vec2-base-960h"}
# A small suite and grid, so that two cores finish in minutes.
SMALL_AUDIT = {
    "voices": ["en_US-ljspeech-medium", "en_US-john-medium"],
    "checklist": {"words": 4},
    "grid": {"sentences": 3},
}


class Bench(NamedTuple):
    data: Path
    work: Path
    place: Workplace
    only: list[str] | None

    @classmethod
    def from_arguments(cls, description: str | None) -> "Bench":
        parser = argparse.ArgumentParser(description=description)
        parser.add_argument("data", type=Path, help="the corpora, as docs/benchmarks.md lists them")
        parser.add_argument("work", type=Path, help="where studies run, with one store")
        parser.add_argument(
            "--only", nargs="+", help="run just these parts, by their functions' names"
        )
        given = parser.parse_args()
        work = given.work.resolve()
        return cls(given.data.resolve(), work, Workplace(work / "store", cpu_count()), given.only)

    def chosen(self, *parts: Callable) -> list[Callable]:
        return [part for part in parts if not self.only or part.__name__ in self.only]

    def folder(self, name: str) -> Path:
        """A study's folder, in which `data/` is the corpora."""
        folder = self.work / name
        folder.mkdir(parents=True, exist_ok=True)
        if not (folder / "data").exists():
            (folder / "data").symlink_to(self.data)
        return folder

    def run(self, name: str, study: dict[str, Any], *targets: str) -> Path:
        """Run a study as a user would, and return its results folder."""
        folder = self.folder(name)
        (folder / "study.yaml").write_text(json.dumps(study | {"store": str(self.place.store)}))
        command = [HOWSAID, "run", *targets, "--quiet", "rules"]
        subprocess.run(command, cwd=folder, check=True, stdout=sys.stderr)
        return folder / "results"

    def clips(self, path: str, **settings: Any) -> pl.DataFrame:
        manifest = read_manifest(Corpus(path=str(self.data / path), **settings))
        return scan(manifest.table, self.place).clips

    def ljspeech(self) -> pl.DataFrame:
        rows = (self.data / "ljspeech/metadata.csv").read_text().splitlines()
        files = {path.stem: str(path) for path in (self.data / "ljspeech/wavs").iterdir()}
        table = [{"file": files[row.split("|")[0]], "text": row.split("|")[2]} for row in rows]
        pl.DataFrame(table).write_parquet(path := self.folder("ljspeech") / "clips.parquet")
        return self.clips(str(path))


def shipped(name: str) -> dict[str, Any]:
    return read_yaml(STUDIES / f"{name}.yaml")


def show(title: str, table: pl.DataFrame) -> None:
    options = {"tbl_rows": -1, "tbl_cols": -1, "tbl_width_chars": 250, "fmt_str_lengths": 200}
    plain = {"tbl_hide_column_data_types": True, "tbl_hide_dataframe_shape": True}
    with pl.Config(tbl_formatting="MARKDOWN", float_precision=3, **options, **plain):
        print(f"\n{title}\n\n{table}", flush=True)
