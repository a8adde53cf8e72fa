"""Does a speech model hear the tone, or read the words? See docs/python.md."""

import os
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from howsaid.api import InputError, embed, fuse, load_results, predict

__version__ = "0.1.0"
__all__ = ["InputError", "embed", "fuse", "load_results", "predict"]

# Huge pages save an encoder a tenth of its time on a CPU. torch reads this at its first tensor.
os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")


def __getattr__(name: str) -> Any:
    """Import the API on first use: every job imports this package, and needs none of it."""
    if name not in __all__:
        raise AttributeError(name)
    from importlib import import_module

    return getattr(import_module("howsaid.api"), name)
