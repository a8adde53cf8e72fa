"""What turns a pooled embedding into a model's outputs."""

from typing import Literal

import numpy as np
from scipy.special import expit, softmax

from howsaid.arrays import Array, Blocks, Fitted

Activation = Literal["none", "tanh", "sigmoid", "softmax"]
_ACTIVATIONS = {
    "none": lambda x: x,
    "tanh": np.tanh,
    "sigmoid": expit,
    "softmax": lambda x: softmax(x, axis=1),
}


class Dense(Fitted):
    weight: Array  # (outputs, inputs)
    bias: Array
    activation: Activation = "none"


class Head(Fitted):
    mix: dict[str, float]  # The input is this weighted sum of blocks.
    layers: list[Dense]

    def __call__(self, blocks: Blocks) -> Array:
        x = np.sum(
            [weight * blocks(name).astype(float) for name, weight in self.mix.items()], axis=0
        )
        for layer in self.layers:
            x = _ACTIVATIONS[layer.activation](x @ layer.weight.T + layer.bias)
        return x
