"""From a waveform to the frames that enter the first transformer block. Never trained."""

from functools import partial

import torch
from torch import Tensor
from torch.nn import functional

from howsaid.nets.architecture import Architecture
from howsaid.nets.arithmetic import Arithmetic
from howsaid.nets.checkpoint import Weights

_CONV = "feature_extractor.conv_layers"
_POSITION = "encoder.pos_conv_embed.conv"
# The first convolutions make 13 MB for each second of audio. Taken in runs of this many frames,
# that stays in the processor's cache.
_EARLY_LAYERS, _EARLY_FRAMES = 3, 256


def pair(*modules: str) -> list[str]:
    return [f"{module}.{leaf}" for module in modules for leaf in ("weight", "bias")]


class WaveformFrontend:
    """wav2vec2, HuBERT and WavLM: convolutions as matrix products over channels-last frames.

    Frames pass between convolutions as deviations from each layer's response to silence. Pauses
    sit close to that response, and rounding it to bfloat16 would shift all their frames alike.
    """

    @staticmethod
    def names(shape: Architecture) -> list[str]:
        names = pair("feature_projection.projection")
        names += pair("feature_projection.layer_norm") * shape.feat_proj_layer_norm
        names += [f"{_POSITION}.parametrizations.weight.original{part}" for part in (0, 1)]
        names += [f"{_POSITION}.bias"]
        for layer in range(len(shape.conv_stride)):
            names += pair(f"{_CONV}.{layer}.conv")[: 1 + shape.conv_bias]
            if layer == 0 or shape.feat_extract_norm == "layer":
                names += pair(f"{_CONV}.{layer}.layer_norm")
        return names

    def __init__(self, shape: Architecture, weights: Weights, arithmetic: Arithmetic) -> None:
        self.shape, self.weights, self.arithmetic = shape, weights, arithmetic
        kernels = [weights[f"{_CONV}.{n}.conv.weight"] for n in range(len(shape.conv_stride))]
        self.widths = [kernel.shape[2] for kernel in kernels]
        self.first = kernels[0][:, 0]
        self.sums = [kernel.sum(2) for kernel in kernels]
        # `stride` neighbouring frames lie side by side in memory, so they are one row of a view.
        self.taps = [
            [
                arithmetic.operand(taps.transpose(1, 2).flatten(1))
                for taps in kernel.split(stride, 2)
            ]
            for kernel, stride in zip(kernels, shape.conv_stride, strict=True)
        ]
        gain, direction = (
            weights[f"{_POSITION}.parametrizations.weight.original{n}"] for n in "01"
        )
        position = gain * direction / direction.norm(dim=(0, 1), keepdim=True)
        self.position = [arithmetic.operand(t) for t in (position, weights[f"{_POSITION}.bias"])]
        self.projection = [
            arithmetic.operand(weights[name]) for name in pair("feature_projection.projection")
        ]

    def __call__(self, wave: Tensor) -> Tensor:
        early = min(_EARLY_LAYERS, len(self.widths))
        patches = wave.unfold(0, self.widths[0], self.shape.conv_stride[0]).contiguous()
        weight, bias = self._first_layer(patches)
        resting = self._resting(weight.new_zeros(len(weight)) if bias is None else bias)
        hop, span = 1, 1
        for width, stride in zip(self.widths[1:early], self.shape.conv_stride[1:], strict=False):
            hop, span = hop * stride, span + (width - 1) * hop
        step = hop * _EARLY_FRAMES if wave.is_cpu else hop * len(patches)
        runs = []
        for start in range(0, len(patches) - span + 1, step):
            # The first layer stays in float32: in bfloat16 it costs 13% of error further up.
            sums = functional.linear(patches[start : start + step - hop + span], weight, bias)
            frames = self._activate(sums, 0).sub_(resting[0][1])
            for layer in range(1, early):
                frames = self._convolve(frames, layer, *resting[layer])
            runs.append(frames)
        frames = torch.cat(runs)
        for layer in range(early, len(self.widths)):
            frames = self._convolve(frames, layer, *resting[layer])
        return self._project(frames + resting[-1][1])

    def _resting(self, first_bias: Tensor) -> list[tuple[Tensor, Tensor]]:
        """Each layer's response to silence, before and after its activation."""
        responses = [(first_bias, self._activate(first_bias, 0))]
        for layer in range(1, len(self.widths)):
            bias = self.weights.get(f"{_CONV}.{layer}.conv.bias")
            sums = functional.linear(responses[-1][1], self.sums[layer], bias)
            responses.append((sums, self._activate(sums, layer)))
        return responses

    def _first_layer(self, patches: Tensor) -> tuple[Tensor, Tensor | None]:
        """The first convolution. A group norm spans the clip, so it is folded into the weights."""
        if self.shape.feat_extract_norm == "layer":
            return self.first, self.weights.get(f"{_CONV}.0.conv.bias")
        kernel, samples = self.first.double(), patches.double()
        variance = ((kernel @ torch.cov(samples.T, correction=0)) * kernel).sum(1)
        scale = self.weights[f"{_CONV}.0.layer_norm.weight"] * torch.rsqrt(variance + 1e-5)
        shift = self.weights[f"{_CONV}.0.layer_norm.bias"] - scale * (kernel @ samples.mean(0))
        return (scale[:, None] * kernel).float(), shift.float()

    def _convolve(self, frames: Tensor, layer: int, before: Tensor, after: Tensor) -> Tensor:
        stride, channels = self.shape.conv_stride[layer], frames.shape[1]
        length = (len(frames) - self.widths[layer]) // stride + 1
        flat = self.arithmetic.operand(frames).flatten()
        total = None
        for group, taps in enumerate(self.taps[layer]):
            rows = flat[group * stride * channels :].unfold(0, taps.shape[1], stride * channels)
            total = rows[:length] @ taps.T if total is None else total.addmm_(rows[:length], taps.T)
        assert total is not None
        sums = total.to(self.arithmetic.dtype).float().add_(before)
        return self._activate(sums, layer).sub_(after)

    def _activate(self, frames: Tensor, layer: int) -> Tensor:
        if self.shape.feat_extract_norm == "layer":
            frames = self._norm(frames, f"{_CONV}.{layer}.layer_norm", 1e-5)
        return functional.gelu(frames)

    def _project(self, frames: Tensor) -> Tensor:
        if self.shape.feat_proj_layer_norm:
            frames = self._norm(frames, "feature_projection.layer_norm", self.shape.layer_norm_eps)
        frames = self.arithmetic.linear(frames, *self.projection).float()
        convolve = partial(
            functional.conv1d,
            padding=self.position[0].shape[2] // 2,
            groups=self.shape.num_conv_pos_embedding_groups,
        )
        position = self.arithmetic.apply(convolve, frames.T[None], *self.position)
        return frames + functional.gelu(position[0].T[: len(frames)].float())

    def _norm(self, frames: Tensor, module: str, eps: float) -> Tensor:
        weight, bias = (self.weights[name] for name in pair(module))
        return functional.layer_norm(frames, weight.shape, weight, bias, eps)


class MelFrontend:
    """Whisper, on the clip as it is: not padded to 30 s, with the position table cut to length."""

    @staticmethod
    def names(shape: Architecture) -> list[str]:
        return [*pair("encoder.conv1", "encoder.conv2"), "encoder.embed_positions.weight"]

    def __init__(self, shape: Architecture, weights: Weights, arithmetic: Arithmetic) -> None:
        from transformers.audio_utils import mel_filter_bank

        self.arithmetic = arithmetic
        self.positions = weights["encoder.embed_positions.weight"]
        self.first = weights["encoder.conv1.weight"].flatten(1), weights["encoder.conv1.bias"]
        self.second = [
            arithmetic.operand(weights["encoder.conv2.weight"].flatten(1)),
            arithmetic.operand(weights["encoder.conv2.bias"]),
        ]
        bands = weights["encoder.conv1.weight"].shape[1]
        filters = mel_filter_bank(201, bands, 0, 8000, 16000, norm="slaney", mel_scale="slaney")
        self.filters = torch.from_numpy(filters).to(self.positions)
        self.window = torch.hann_window(400, device=self.positions.device)

    def __call__(self, wave: Tensor) -> Tensor:
        spectrum = torch.stft(wave, 400, 160, window=self.window, return_complex=True)
        mel = (spectrum[:, :-1].abs().square().T @ self.filters).clamp(min=1e-10).log10()
        mel = (torch.maximum(mel, mel.max() - 8) + 4) / 4
        frames = functional.gelu(functional.linear(_triples(mel, 1), *self.first))
        frames = functional.gelu(self.arithmetic.linear(_triples(frames, 2), *self.second).float())
        return frames + self.positions[: len(frames)]


def _triples(frames: Tensor, stride: int) -> Tensor:
    return functional.pad(frames, (0, 0, 1, 1)).unfold(0, 3, stride).flatten(1)
