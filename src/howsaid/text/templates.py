"""Expanding a file of templates and word lists into a suite, with the checklist package."""

import string
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Any, Literal
from unittest.mock import patch

import polars as pl
from pydantic import Field, ValidationError

from howsaid.config.base import Labels, Section
from howsaid.config.load import read_yaml
from howsaid.errors import InputError
from howsaid.files import PathLike

DEFAULT_TEMPLATES = Path(__file__).with_name("templates.yaml")


class Templates(Section):
    words: dict[Literal["negative", "neutral", "positive"], Labels]
    lists: dict[str, Labels] = Field(default_factory=dict)
    frames: Annotated[
        list[dict[Literal["context", "intensified", "reduced", "negated"], str]],
        Field(min_length=1),
    ]


def expand(path: PathLike) -> pl.DataFrame:
    """Every sentence, never a sample: checklist's own sampling varies with the hash seed."""
    if not find_spec("checklist"):
        raise InputError("Templates need the checklist package, which `make setup` installs.")
    try:
        templates = Templates.model_validate(read_yaml(path))
    except ValidationError as error:
        causes = (f"{path}: {'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors())
        raise InputError(*causes) from None
    editor, rows = _editor(), []
    for polarity, words in templates.words.items():
        rows += [("alone", polarity, word, "0", word) for word in words]
        for number, frame in enumerate(templates.frames, 1):
            for test, template in frame.items():
                if polarity == "neutral" and test in ("intensified", "reduced"):
                    continue
                fills = _fills(template, templates.lists | {"word": words}, path)
                made = editor.template(template, meta=True, **fills)
                pairs = zip(made.meta, made.data, strict=True)
                rows += [(test, polarity, meta["word"], str(number), text) for meta, text in pairs]
    return pl.DataFrame(sorted(rows), ["test", "polarity", "word", "frame", "text"], orient="row")


def _editor() -> Any:
    """checklist turns "english" into "en" with a package whose name clashes with openSMILE's."""
    with (
        patch("iso639.languages", create=True),
        patch("checklist.editor.get_language_code", return_value="en"),
    ):
        from checklist.editor import Editor

        return Editor()


def _fills(template: str, lists: dict[str, list[str]], path: PathLike) -> dict[str, list[str]]:
    try:
        fields = list(string.Formatter().parse(template))
    except ValueError as error:
        raise InputError(f"{path}: {template!r}: {error}") from None
    names = {spec or name for _, name, spec, _ in fields if name is not None}
    if "word" not in names or not names <= set(lists):
        raise InputError(f"{path}: {template!r} must hold {{word}}, and otherwise only known lists")
    return {name: lists[name] for name in sorted(names)}
