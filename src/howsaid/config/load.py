"""Reading a study file, with errors that name the key and show a valid form."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails
from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError, YAMLError

from howsaid.config.study import Study
from howsaid.errors import InputError
from howsaid.files import PathLike

_VALID_FORMS = {
    "corpora": "corpora: {calls: {path: data/calls.csv}, rav: {path: data/rav, layout: ravdess}}",
    "features": "features: {os: {kind: opensmile}, w2v2: {kind: encoder, model: OWNER/NAME}}",
    "tasks": "tasks: {emotion: {corpus: calls, target: emotion, features: [os, w2v2]}}",
    "models": "models: {tuned: {encoder: w2v2, corpus: calls, targets: [arousal], train: head}}",
    "audits": "audits: {words: {corpus: calls, subjects: [tuned], probes: [checklist, grid]}}",
    "split": 'split: {by: speaker, folds: 6}, {by: speaker, test: ["21"]}, {by: clip, test: 0.2} '
    "or {column: split}",
    "bounds": "bounds: [{subject: tuned, output: arousal, max_words: 0.3}]",
    "ranges": "ranges: {arousal: [1, 7]}",
}


def read_yaml(path: PathLike) -> dict[str, Any]:
    """Every scalar is read as text, so that `01`, `no` and `1e3` stay what was typed."""
    try:
        content = YAML(typ="base").load(Path(path))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except MarkedYAMLError as error:
        raise InputError(f"{path}, line {error.problem_mark.line + 1}: {error.problem}") from None
    except YAMLError:
        raise InputError(f"{path} is not plain text; save it as UTF-8") from None
    if not isinstance(content, dict):
        raise InputError(f"{path} must hold keys and values, such as {_VALID_FORMS['corpora']}")
    return _merged(content)


def load_study(paths: Iterable[PathLike], overrides: Mapping[str, Any] | None = None) -> Study:
    """Read study files in turn. A later file's top-level key replaces an earlier one's."""
    content: dict[str, Any] = {}
    for path in paths:
        content |= read_yaml(path)
    return parse_study(content | dict(overrides or {}))


def parse_study(content: Mapping[str, Any]) -> Study:
    try:
        study = Study.model_validate(content)
    except ValidationError as error:
        causes: dict[tuple[str, ...], list[str]] = {}
        for item in error.errors():
            causes.setdefault(_keys(item, content), []).append(_cause(item))
        raise InputError(*(_explain(keys, found) for keys, found in causes.items())) from None
    if problems := list(study.broken_references()):
        raise InputError(*problems)
    return study.narrowed()


def _merged(node: Any) -> Any:
    """Apply `<<: *anchor`, which the loader that keeps text leaves as a key."""
    if isinstance(node, list):
        return [_merged(item) for item in node]
    if not isinstance(node, dict):
        return node
    own = {key: _merged(value) for key, value in node.items()}
    return own.pop("<<") | own if isinstance(own.get("<<"), dict) else own


def _keys(item: ErrorDetails, content: Any) -> tuple[str, ...]:
    """The error's place in the study, without the names that pydantic gives a union's arms."""
    keys = []
    for key in item["loc"]:
        if isinstance(content, Mapping) and (key in content or item["type"] == "missing"):
            keys.append(str(key))
            content = content.get(key)
        elif isinstance(content, list) and isinstance(key, int) and key < len(content):
            content = content[key]
    return tuple(keys)


def _cause(item: ErrorDetails) -> str:
    if item["type"] == "value_error":
        return str(item["ctx"]["error"])
    if item["type"] == "model_type":
        return f"should hold keys and values, not {item['input']!r}"
    if item["type"] == "missing":
        return "is missing"
    given = f", not {item['input']!r}" if isinstance(item["input"], str) else ""
    return item["msg"].removeprefix("Input ") + given


def _explain(keys: tuple[str, ...], causes: list[str]) -> str:
    form = next((_VALID_FORMS[key] for key in reversed(keys) if key in _VALID_FORMS), None)
    message = f"{'.'.join(keys) or 'the study'}: {'; or '.join(dict.fromkeys(causes))}"
    return f"{message}\n    A valid form: {form}" if form else message
