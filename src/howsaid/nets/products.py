"""Matrix products by the fastest engine that torch holds for the device.

On a CPU that is oneDNN. torch would give float32 to MKL, which leaves AMD's AVX-512 unused and so
takes twice as long there.
"""

from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

_CPU = torch.cpu.get_capabilities()
_ONEDNN = torch.backends.mkldnn.is_available() and _CPU["architecture"] == "x86_64"
_MKL_IS_SLOW = _ONEDNN and _CPU["sse4a"] and _CPU["avx512_f"]  # Only AMD has SSE4a.
_LONG_FRAMES = 256


def linear(
    inputs: Tensor, weight: Tensor, bias: Tensor | None = None, *, gelu: bool = False
) -> Tensor:
    """`functional.linear` of a matrix, and then GELU if asked."""
    if not (_ONEDNN and inputs.is_cpu):
        sums = functional.linear(inputs, weight, bias)
    elif _needs_gradient(inputs, weight):
        sums = _Linear.apply(inputs, weight, bias)
    else:
        after, approximation = ("gelu", "none") if gelu else ("none", "")
        return torch.ops.mkldnn._linear_pointwise(inputs, weight, bias, after, [], approximation)
    return functional.gelu(sums) if gelu else sums


def attention(query: Tensor, key: Tensor, value: Tensor, bias: Tensor | None) -> Tensor:
    """From (head, frame, width) to (frame, head * width)."""
    long = query.shape[1] > _LONG_FRAMES
    if not (long and _MKL_IS_SLOW and query.is_cpu) or _needs_gradient(query):
        heads = functional.scaled_dot_product_attention(query[None], key[None], value[None], bias)
        return heads[0].transpose(0, 1).flatten(1)
    mixed, scale = [], query.shape[2] ** -0.5
    for head in range(len(query)):
        scores = linear(query[head].float() * scale, key[head].float().contiguous())
        if bias is not None:
            scores += bias[0, head]
        mixed.append(linear(scores.softmax(1), value[head].T.float().contiguous()))
    return torch.cat(mixed, 1).to(query.dtype)


def _needs_gradient(*tensors: Tensor) -> bool:
    return torch.is_grad_enabled() and any(tensor.requires_grad for tensor in tensors)


class _Linear(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, inputs: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
        context.save_for_backward(inputs, weight)
        return linear(inputs, weight, bias)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, Tensor, Tensor | None]:
        (inputs, weight), delta = context.saved_tensors, gradients[0].contiguous()
        by_bias = delta.sum(0) if context.needs_input_grad[2] else None
        return linear(delta, weight.T), linear(delta.T, inputs.T), by_bias
