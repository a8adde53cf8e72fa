"""From a waveform to the frames that enter the first transformer block. Never trained."""

import math

import torch
from torch import Tensor
from torch.nn import functional

from howsaid.nets.architecture import Architecture
from howsaid.nets.arithmetic import Arithmetic
from howsaid.nets.checkpoint import Weights
from howsaid.nets.products import linear

_CONV = "feature_extractor.conv_layers"
_POSITION = "encoder.pos_conv_embed.conv"
# The first convolutions make 13 MB for each second of audio. Taken in runs of this many frames,
# that stays in the processor's cache.
_EARLY_LAYERS, _EARLY_FRAMES = 3, 256
# oneDNN compiles a kernel for each new shape, so clips are computed to a multiple of this many
# frames and cut back.
_FRAME_STEP = 8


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
        self.taps = [arithmetic.operand(_by_frame(kernel)) for kernel in kernels]
        gain, direction = (
            weights[f"{_POSITION}.parametrizations.weight.original{n}"] for n in "01"
        )
        position = gain * direction / direction.norm(dim=(0, 1), keepdim=True)
        self.position = arithmetic.operand(_by_frame(position)).chunk(
            shape.num_conv_pos_embedding_groups
        )
        self.projection = [
            arithmetic.operand(weights[name]) for name in pair("feature_projection.projection")
        ]

    def __call__(self, wave: Tensor) -> Tensor:
        patches = wave.unfold(0, self.widths[0], self.shape.conv_stride[0]).contiguous()
        weight, bias = self._first_layer(patches)
        resting = self._resting(weight.new_zeros(len(weight)) if bias is None else bias)
        hop, span = self._reach(len(self.widths))
        count = (len(patches) - span) // hop + 1
        spare = (count + -count % _FRAME_STEP - 1) * hop + span - len(patches)
        patches = functional.pad(patches, (0, 0, 0, spare))
        early = min(_EARLY_LAYERS, len(self.widths))
        hop, span = self._reach(early)
        step = hop * _EARLY_FRAMES if wave.is_cpu else hop * len(patches)
        runs = []
        for start in range(0, len(patches) - span + 1, step):
            # The first layer stays in float32: in bfloat16 it costs 13% of error further up.
            frames = self._first_frames(patches[start : start + step - hop + span], weight, bias)
            frames.sub_(resting[0][1])
            for layer in range(1, early):
                frames = self._convolve(frames, layer, *resting[layer])
            runs.append(self.arithmetic.operand(frames))
        frames = torch.cat(runs)
        for layer in range(early, len(self.widths)):
            frames = self._convolve(frames, layer, *resting[layer])
        frames = self._project(frames + resting[-1][1])
        frames[count:] = 0  # What the positional convolution sees past the clip's end.
        return (frames + self._position(frames))[:count]

    def _reach(self, layers: int) -> tuple[int, int]:
        """In frames of the first layer: how far apart a later one's are, and how wide each is."""
        hop, span = 1, 1
        for width, stride in zip(self.widths[1:layers], self.shape.conv_stride[1:], strict=False):
            hop, span = hop * stride, span + (width - 1) * hop
        return hop, span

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

    def _first_frames(self, patches: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
        if self.shape.feat_extract_norm == "layer":
            return self._activate(linear(patches, weight, bias), 0)
        return linear(patches, weight, bias, gelu=True)

    def _convolve(self, frames: Tensor, layer: int, before: Tensor, after: Tensor) -> Tensor:
        rows = _neighbours(frames, self.widths[layer], self.shape.conv_stride[layer])
        sums = self.arithmetic.linear(rows, self.taps[layer]).float().add_(before)
        return self._activate(sums, layer).sub_(after)

    def _activate(self, frames: Tensor, layer: int) -> Tensor:
        if self.shape.feat_extract_norm == "layer":
            frames = self._norm(frames, f"{_CONV}.{layer}.layer_norm", 1e-5)
        return functional.gelu(frames)

    def _project(self, frames: Tensor) -> Tensor:
        if self.shape.feat_proj_layer_norm:
            frames = self._norm(frames, "feature_projection.layer_norm", self.shape.layer_norm_eps)
        return self.arithmetic.linear(frames, *self.projection).float()

    def _position(self, frames: Tensor) -> Tensor:
        width = self.position[0].shape[1] // len(self.position[0])
        padded = functional.pad(
            self.arithmetic.operand(frames), (0, 0, width // 2, (width - 1) // 2)
        )
        groups = zip(padded.chunk(len(self.position), 1), self.position, strict=True)
        position = torch.cat(
            [self.arithmetic.linear(_neighbours(part, width, 1), taps) for part, taps in groups], 1
        )
        return functional.gelu(position + self.weights[f"{_POSITION}.bias"])

    def _norm(self, frames: Tensor, module: str, eps: float) -> Tensor:
        weight, bias = (self.weights[name] for name in pair(module))
        return functional.layer_norm(frames, weight.shape, weight, bias, eps)


class MelFrontend:
    """Whisper, on the clip as it is: not padded to 30 s, with the position table cut to length."""

    @staticmethod
    def names(shape: Architecture) -> list[str]:
        return [*pair("encoder.conv1", "encoder.conv2"), "encoder.embed_positions.weight"]

    def __init__(self, shape: Architecture, weights: Weights, arithmetic: Arithmetic) -> None:
        self.arithmetic = arithmetic
        self.positions = weights["encoder.embed_positions.weight"]
        self.first = _by_frame(weights["encoder.conv1.weight"]), weights["encoder.conv1.bias"]
        self.second = [
            arithmetic.operand(_by_frame(weights["encoder.conv2.weight"])),
            arithmetic.operand(weights["encoder.conv2.bias"]),
        ]
        bands = weights["encoder.conv1.weight"].shape[1]
        self.filters = _mel_filters(bands).to(self.positions)
        self.window = torch.hann_window(400, device=self.positions.device)

    def __call__(self, wave: Tensor) -> Tensor:
        spectrum = torch.stft(wave, 400, 160, window=self.window, return_complex=True)
        mel = (spectrum[:, :-1].abs().square().T @ self.filters).clamp(min=1e-10).log10()
        mel = (torch.maximum(mel, mel.max() - 8) + 4) / 4
        frames = linear(_triples(mel, 1), *self.first, gelu=True)
        frames = self.arithmetic.linear(_triples(frames, 2), *self.second, gelu=True)
        return frames + self.positions[: len(frames)]


def _mel_filters(bands: int) -> Tensor:
    """Slaney's triangles of equal area, (bin, band). transformers' takes a second to import."""
    growth = 6.4 ** (1 / 27)  # Of each mel past the 15th, which is 1 kHz. Below it they are even.
    mels = torch.linspace(0, 15 + math.log(8, growth), bands + 2, dtype=torch.float64)
    edges = torch.where(mels < 15, mels * 1000 / 15, 1000 * growth ** (mels - 15))
    offsets, gaps = torch.linspace(0, 8000, 201)[:, None] - edges, edges.diff()
    triangles = torch.minimum(offsets[:, :-2] / gaps[:-1], -offsets[:, 2:] / gaps[1:])
    return triangles.clamp(min=0) * 2 / (gaps[:-1] + gaps[1:])


def _triples(frames: Tensor, stride: int) -> Tensor:
    return _neighbours(functional.pad(frames, (0, 0, 1, 1)), 3, stride)


def _neighbours(frames: Tensor, width: int, stride: int) -> Tensor:
    """A view with a row for each place of a kernel. Its frames lie side by side in memory."""
    channels = frames.shape[1]
    return frames.flatten().unfold(0, width * channels, stride * channels)


def _by_frame(kernel: Tensor) -> Tensor:
    """A convolution's kernel as a matrix for the rows of `_neighbours`."""
    return kernel.transpose(1, 2).flatten(1)
