"""Digests of settings and of the source that a stage really runs.

Snakemake does not notice a change in a module that a script imports, and a store must not serve
rows that other code computed. Both use the digest of a file and of every howsaid module that it
reaches by imports. Comments, docstrings and formatting are not part of it.
"""

import ast
import hashlib
import json
from collections.abc import Iterator
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
# In a wheel the workflow is inside the package; in a checkout it is at the root.
PIPELINE = PACKAGE / "pipeline" if (PACKAGE / "pipeline").is_dir() else PACKAGE.parents[1]
# How bytes are stored, and how errors are worded, changes no result.
PLUMBING = {"errors", "files", "fingerprint", "job", "parallel"}


def digest(*parts: object) -> str:
    """Digest JSON-like values. The order of dict keys does not matter."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:32]


def source_digest(*entries: str | Path) -> str:
    """Digest modules (by name) and scripts (by path) with all that they import from howsaid."""
    pending = [entry if isinstance(entry, Path) else _file(entry) for entry in entries]
    reached: dict[Path, str] = {}
    while pending:
        path = pending.pop()
        if path not in reached:
            reached[path], imported = _scan(path)
            pending.extend(imported)
    return digest(sorted(reached.values()))


def _file(module: str) -> Path:
    return PACKAGE.joinpath(*module.split(".")[1:]).with_suffix(".py")


@cache
def _scan(path: Path) -> tuple[str, list[Path]]:
    tree = ast.parse(path.read_text(encoding="utf-8"))
    modules = [name for name in _imports(tree) if name.startswith("howsaid.")]
    imported = [_file(name) for name in modules if name.split(".")[1] not in PLUMBING]
    return digest(list(_tokens(tree))), [file for file in imported if file.is_file()]


def _imports(tree: ast.AST) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module:
            yield node.module
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def _tokens(node: object) -> Iterator[str]:
    """Spell out a syntax tree alike on every Python version, which `ast.dump` does not."""
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
        return
    if isinstance(node, list):
        for item in node:
            yield from _tokens(item)
    elif isinstance(node, ast.AST):
        yield type(node).__name__
        for name, value in ast.iter_fields(node):
            if value is not None and value != []:
                yield name
                yield from _tokens(value)
        yield ")"
    else:
        yield repr(node)
