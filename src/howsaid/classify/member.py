"""One feature's fitted classifier."""

from howsaid.arrays import Array, Blocks, Fitted
from howsaid.classify.machine import Machine, Setting
from howsaid.classify.probability import couple, temper
from howsaid.classify.views import LayersView, NumbersView


class Member(Fitted):
    view: LayersView | NumbersView
    setting: Setting
    machine: Machine
    platt: Array
    classes: int
    sharpness: float = 1.0

    def probabilities(self, blocks: Blocks) -> Array:
        decisions = self.machine.decide(self.view(blocks))
        return temper(couple(decisions, self.platt, self.classes), self.sharpness)
