import pytest
import torch
from torch.nn import functional

from howsaid.nets import products


def normal(*shapes):
    generator = torch.Generator().manual_seed(0)
    return [torch.randn(shape, generator=generator) for shape in shapes]


@pytest.mark.parametrize("gelu", [False, True])
@pytest.mark.parametrize("count", [2, 3], ids=["no bias", "bias"])
def test_a_product_and_its_gradients_equal_float64s(gelu, count):
    *operands, upstream = normal((37, 24), (10, 24), (10,), (37, 10))
    ours = [operand.clone().requires_grad_() for operand in operands[:count]]
    theirs = [operand.double().requires_grad_() for operand in operands[:count]]
    expected = functional.gelu(functional.linear(*theirs)) if gelu else functional.linear(*theirs)
    found = products.linear(*ours, gelu=gelu)
    found.backward(upstream)
    expected.backward(upstream.double())
    pairs = [(found, expected), (products.linear(*operands[:count], gelu=gelu), expected)]
    for one, other in pairs + [(a.grad, b.grad) for a, b in zip(ours, theirs, strict=True)]:
        torch.testing.assert_close(one, other.float(), atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("biased", [False, True])
def test_attention_head_by_head_equals_torchs(biased, monkeypatch):
    monkeypatch.setattr(products, "_MKL_IS_SLOW", True)
    *parts, bias = normal(*[(1, 3, 300, 16)] * 3, (1, 3, 300, 300))
    bias = bias if biased else None
    expected = functional.scaled_dot_product_attention(*parts, bias)[0].transpose(0, 1).flatten(1)
    torch.testing.assert_close(products.attention(*(part[0] for part in parts), bias), expected)
