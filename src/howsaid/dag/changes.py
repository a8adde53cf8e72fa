"""Turning what Snakemake cannot see (library code, audio, model folders) into parameters."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

from howsaid.config.data import Corpus
from howsaid.corpora.manifest import read_manifest
from howsaid.errors import InputError
from howsaid.features.kinds import KINDS
from howsaid.files import stamp
from howsaid.fingerprint import PACKAGE, PIPELINE, digest, source_digest


class CorpusState(NamedTuple):
    signature: str
    clips: int


def code(script: str, *kinds: str, data: str = "") -> str:
    """Digest a script, the extractors that it runs, and package data that it reads."""
    modules = [KINDS[kind].module for kind in kinds]
    files = (
        [file.read_text(encoding="utf-8") for file in sorted(PACKAGE.glob(data))] if data else []
    )
    return digest(
        source_digest(PIPELINE / "workflow" / "scripts" / f"{script}.py", *modules), files
    )


def signature(*paths: str | None) -> str:
    """Changes when one of these files, or a file in one of these folders, does."""
    found = (Path(path).expanduser() for path in paths if path)
    files = (
        file for path in found for file in (sorted(path.rglob("*")) if path.is_dir() else [path])
    )
    return digest([_stamp(str(file)) for file in files])


def corpus_state(corpus: Corpus) -> CorpusState:
    return _corpus_state(corpus.model_dump_json())


@cache
def _corpus_state(settings: str) -> CorpusState:
    corpus = Corpus.model_validate_json(settings)
    if corpus.layout == "demo":  # It is a declared input.
        return CorpusState("", 0)
    try:
        table = read_manifest(corpus).table
    except InputError as error:  # The check rule reports it, with all other problems.
        return CorpusState(digest(error.problems), 0)
    stamps = [_stamp(path) for path in table["audio_path"].drop_nulls().unique().sort()]
    return CorpusState(digest(table.write_csv(), stamps), len(table))


def _stamp(path: str) -> str | None:
    try:
        return stamp(path)
    except (OSError, ValueError):
        return None
