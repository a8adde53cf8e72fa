"""Reading a transformers checkpoint's settings and weights, without running any of its code."""

import pickle
from collections.abc import Mapping
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file

from howsaid.errors import InputError, some
from howsaid.hub import weight_files

Weights = dict[str, torch.Tensor]

_RENAMED = {
    "weight_g": "parametrizations.weight.original0",
    "weight_v": "parametrizations.weight.original1",
}


def read_weights(folder: Path) -> Weights:
    """All tensors, with the encoder's named as in a bare `AutoModel` of today's transformers."""
    weights: Weights = {}
    for file in weight_files(folder):
        try:
            if file.suffix == ".safetensors":
                weights |= load_file(file)
            else:
                weights |= torch.load(file, map_location="cpu", weights_only=True)
        except (SafetensorError, pickle.UnpicklingError, RuntimeError, EOFError):
            raise InputError(f"{file} is damaged, or holds more than plain tensors.") from None
    return {_bare(name): tensor for name, tensor in weights.items()}


def require(weights: Mapping[str, object], names: list[str], folder: Path) -> None:
    """Refuse a checkpoint that lacks weights. transformers would fill in random ones."""
    if missing := [name for name in names if name not in weights]:
        raise InputError(f"The checkpoint in {folder} lacks weights: {some(missing)}")


def _bare(name: str) -> str:
    for prefix in ("wav2vec2.", "hubert.", "wavlm.", "model."):
        name = name.removeprefix(prefix)
    module, _, leaf = name.rpartition(".")
    return f"{module}.{_RENAMED[leaf]}" if leaf in _RENAMED else name
