"""Where a network runs, and in which precision its products are taken."""

import torch
from torch import Tensor

from howsaid.nets import products


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def has_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    abilities = torch.cpu.get_capabilities()
    return any(abilities.get(name) for name in ("avx512_bf16", "amx_bf16"))


def fast_precision() -> str:
    """What `precision: fast` means on this machine."""
    return "bfloat16" if has_bfloat16(best_device()) else "float32"


class Arithmetic:
    """Products in float32 or bfloat16.

    Hardware without bfloat16 rounds operands and results in the same way and multiplies in
    float32, so a feature keeps one precision on any node at no great cost.
    """

    def __init__(self, precision: str, device: torch.device) -> None:
        torch.backends.cudnn.allow_tf32 = False  # Or a GPU's float32 convolutions keep 10 bits.
        self.dtype: torch.dtype = getattr(torch, precision)
        self._native = self.dtype if has_bfloat16(device) else torch.float32

    def operand(self, tensor: Tensor) -> Tensor:
        return tensor.to(self.dtype).to(self._native)

    def linear(
        self, inputs: Tensor, weight: Tensor, bias: Tensor | None = None, *, gelu: bool = False
    ) -> Tensor:
        """`weight` and `bias` are operands already."""
        return products.linear(self.operand(inputs), weight, bias, gelu=gelu).to(self.dtype)
