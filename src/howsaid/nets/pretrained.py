"""Loading a model with transformers itself, for what our own forward pass does not cover."""

from typing import Any

import torch

from howsaid.errors import InputError, some
from howsaid.nets.arithmetic import best_device


def load_whole(model_class: Any, folder: str) -> Any:
    """Refuse a checkpoint that lacks weights, which transformers would fill in at random."""
    try:
        network, report = model_class.from_pretrained(
            folder, dtype=torch.float32, output_loading_info=True, trust_remote_code=False
        )
    except (ValueError, OSError, RuntimeError) as error:
        raise InputError(
            f"transformers cannot load {folder}: {str(error).splitlines()[0]} A model that needs "
            "its own code can be audited through `predictions`."
        ) from None
    if missing := sorted(key for key in report["missing_keys"] if "masked_spec_embed" not in key):
        raise InputError(f"The checkpoint in {folder} lacks weights: {some(missing)}")
    return network.to(best_device()).eval()
