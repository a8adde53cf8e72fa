"""The paper's probe: a network of 768 and 128 hidden units for each feature.

The networks of one layer share their input, so a GPU trains them all in the same products. Each
keeps its own learning rate and its own best epoch. Gradients are written out by hand, which
spares autograd's bookkeeping.
"""

from functools import partial
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor
from torch.optim.adam import adam

from howsaid.arrays import Array
from howsaid.nets.arithmetic import best_device
from howsaid.nets.products import linear
from howsaid.parallel import spread

HIDDEN = (768, 128)
LEARNING_RATE, BATCH, PATIENCE, DECAY = 1e-4, 64, 5, 0.9
_ROWS_AT_ONCE = 4096
# torch's defaults. Its optimiser class adds a fifth to a step this small, and seconds of imports.
_adam = partial(
    adam,
    max_exp_avg_sqs=[],
    fused=True,
    amsgrad=False,
    maximize=False,
    lr=LEARNING_RATE,
    beta1=0.9,
    beta2=0.999,
    eps=1e-8,
    weight_decay=0,
)


def network_predictions(
    x: list[Array], y: list[Array], *, epochs: int, seed: int, cores: int
) -> Array:
    """Test predictions, (clip, target). `x` and `y` are standardised train, dev and test parts."""
    device = best_device()
    inputs = [torch.tensor(part, dtype=torch.float32, device=device) for part in x]
    truth = [torch.tensor(part.T, dtype=torch.float32, device=device)[..., None] for part in y[:2]]
    targets = list(range(y[0].shape[1]))
    # One network with its optimiser fits a processor's cache; twenty do not.
    teams = [[target] for target in targets] if device.type == "cpu" else [targets]
    torch.set_num_threads(1)

    def train(team: list[int]) -> Tensor:
        with torch.inference_mode():
            return _train(inputs, [part[team] for part in truth], epochs, seed)

    predictions = torch.cat(list(spread(train, teams, workers=cores, threads=True)))
    return predictions[..., 0].T.cpu().numpy()


def starting_weights(width: int, seed: int) -> list[Tensor]:
    """Weights (inputs, outputs) and biases of each layer, as `torch.nn.Linear` starts."""
    generator, sizes = torch.Generator().manual_seed(seed), (width, *HIDDEN, 1)
    return [
        (torch.rand(rows, outputs, generator=generator) * 2 - 1) / inputs**0.5
        for inputs, outputs in pairwise(sizes)
        for rows in (inputs, 1)
    ]


def _train(x: list[Tensor], y: list[Tensor], epochs: int, seed: int) -> Tensor:
    """A network's weights are its `scale` times its part of the stacks.

    Adam's step does not depend on the weights, so scaling them scales that network's learning
    rate, and one call at one rate steps all networks.
    """
    count, device = len(y[0]), x[0].device
    stacks = [w.to(device).repeat(count, 1, 1) for w in starting_weights(x[0].shape[1], seed)]
    scale = torch.ones(count, 1, 1, device=device)
    moments = [[torch.zeros_like(stack) for stack in stacks] for _ in range(2)]
    steps = [torch.zeros((), device=device) for _ in stacks]
    best, stale, rng = np.full(count, np.inf), np.zeros(count, int), np.random.default_rng(seed)
    kept = torch.zeros(count, len(x[2]), 1, device=device)
    for _ in range(epochs):
        for rows in torch.from_numpy(rng.permutation(len(x[0]))).to(device).split(BATCH):
            batch = x[0].index_select(0, rows), y[0].index_select(1, rows)
            _adam(stacks, _gradients(stacks, scale, *batch), *moments, state_steps=steps)
        errors = (_outputs(stacks, scale, x[1]) - y[1]).square().nansum((1, 2)).cpu().numpy()
        better = np.flatnonzero(errors < best)
        if len(better):
            kept[better] = _outputs([stack[better] for stack in stacks], scale[better], x[2])
        best, stale = np.minimum(best, errors), np.where(errors < best, 0, stale + 1)
        for network in np.flatnonzero(stale > PATIENCE).tolist():
            scale[network] *= DECAY
            for stack in stacks:
                stack[network] /= DECAY
            stale[network] = 0
    return kept


def _outputs(stacks: list[Tensor], scale: Tensor, x: Tensor) -> Tensor:
    return torch.cat([_activations(stacks, scale, part)[-1] for part in x.split(_ROWS_AT_ONCE)], 1)


def _activations(stacks: list[Tensor], scale: Tensor, x: Tensor) -> list[Tensor]:
    layers = [x.expand(len(stacks[0]), -1, -1)]
    for weight, bias in zip(stacks[::2], stacks[1::2], strict=True):
        sums = _product(layers[-1], weight).add_(bias).mul_(scale)
        layers.append(sums if weight is stacks[-2] else sums.relu_())
    return layers


def _gradients(stacks: list[Tensor], scale: Tensor, x: Tensor, y: Tensor) -> list[Tensor]:
    """Of the mean squared error, by the scaled weights. A missing target gives none."""
    *inputs, output = _activations(stacks, scale, x)
    delta, gradients = (output - y).nan_to_num_() * (2 / len(x)), []
    for layer in reversed(range(len(inputs))):
        gradients += [delta.sum(1, keepdim=True), _product(inputs[layer].mT, delta)]
        if layer:
            delta = _product(delta.mul_(scale), stacks[2 * layer].mT).mul_(inputs[layer].sign())
    return gradients[::-1]


def _product(left: Tensor, right: Tensor) -> Tensor:
    one_large = len(left) == 1 and 1 not in right.shape[1:]
    return linear(left[0], right[0].T)[None] if one_large else left @ right
