"""Affine maps that remove a few directions from a subject's features before its head sees them."""

import numpy as np

from howsaid.arrays import Array, Blocks, Fitted


class Eraser(Fitted):
    """x - ((x - centre) @ read) @ write. What is undefined reads as the centre."""

    centre: Array
    read: Array
    write: Array

    def __call__(self, x: Array) -> Array:
        return (x - np.nan_to_num(x - self.centre) @ self.read @ self.write).astype(np.float32)


class Erasers(Fitted):
    """Steps applied in turn, each with an eraser for every feature's every block in use."""

    steps: list[dict[str, dict[str, Eraser]]] = []

    def over(self, feature: str, blocks: Blocks) -> Blocks:
        def erased(name: str) -> Array:
            values = blocks(name)
            for step in self.steps:
                values = step[feature][name](values)
            return values

        return erased
