"""Fitted models as plain data: JSON beside safetensors, and never a pickle."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, Self

import numpy as np
from pydantic import BaseModel, ConfigDict
from safetensors.numpy import load_file, save

from howsaid.files import atomic, read_json, write_json

Array = np.ndarray
# Gives one block of a feature (a pooled layer, or all its single numbers) for a set of clips.
Blocks = Callable[[str], Array]
ALL = "all"  # The one block of a feature whose columns are single numbers.
_ARRAY = "$array"


class Fitted(BaseModel):
    model_config = ConfigDict(arbitrary_types_allowed=True, frozen=True)

    def save(self, stem: Path) -> None:
        tensors: dict[str, Array] = {}

        def without_arrays(node: Any) -> Any:
            if isinstance(node, np.ndarray):
                name = str(len(tensors))
                tensors[name] = np.ascontiguousarray(node)
                return {_ARRAY: name}
            if isinstance(node, dict):
                return {key: without_arrays(value) for key, value in node.items()}
            return (
                [without_arrays(item) for item in node] if isinstance(node, list | tuple) else node
            )

        write_json(without_arrays(self.model_dump()), stem.with_suffix(".json"))
        with atomic(stem.with_suffix(".safetensors")) as partial:
            partial.write_bytes(save(tensors))

    @classmethod
    def load(cls, stem: Path) -> Self:
        tensors = load_file(stem.with_suffix(".safetensors"))

        def with_arrays(node: Any) -> Any:
            if isinstance(node, dict):
                if _ARRAY in node:
                    return tensors[node[_ARRAY]]
                return {key: with_arrays(value) for key, value in node.items()}
            return [with_arrays(item) for item in node] if isinstance(node, list) else node

        return cls.model_validate(with_arrays(read_json(stem.with_suffix(".json"))))


def rows_of(blocks: Blocks, rows: Array) -> Blocks:
    return lambda name: blocks(name)[rows]


def layers_among(columns: list[str]) -> list[int]:
    """The numbered layers that an encoder's stored columns hold.

    >>> layers_among(["mean_0", "mean_1", "mean_out", "sd_0"])
    [0, 1]
    """
    names = (column.removeprefix("mean_") for column in columns)
    return [int(name) for name in names if name.isdigit()]


def codes(values: Any) -> Array:
    """Number the distinct values in their sorted order."""
    return np.unique(np.asarray(values), return_inverse=True)[1]
