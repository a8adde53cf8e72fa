"""One forward pass for wav2vec2, HuBERT, WavLM and Whisper encoders.

The frames of all clips are packed into one matrix and attention is taken clip by clip. Nothing is
padded, so a clip's result does not depend on its neighbours.

Layer 0 is the input of the first block, and layer n the output of block n. In models that
normalise before each block, only `output` has passed the final layer norm.
"""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import torch
from safetensors.torch import save_file
from torch import Tensor
from torch.nn import functional

from howsaid.audio import Samples
from howsaid.errors import InputError
from howsaid.files import read_json, write_json
from howsaid.nets import products
from howsaid.nets.architecture import read_architecture
from howsaid.nets.arithmetic import Arithmetic, best_device
from howsaid.nets.checkpoint import read_weights, require
from howsaid.nets.frontends import MelFrontend, WaveformFrontend, pair

WINDOW_SECONDS = 30  # Whisper's position table ends here.
_BUCKET_BIASES = "encoder.layers.0.attention.rel_attn_embed.weight"


class _Parts(NamedTuple):
    """What a family calls the parts of a block."""

    attention: str
    first_norm: str
    widen: str
    narrow: str


_WAVEFORM = _Parts(
    "attention", "layer_norm", "feed_forward.intermediate_dense", "feed_forward.output_dense"
)
_WHISPER = _Parts("self_attn", "self_attn_layer_norm", "fc1", "fc2")


class Encoder:
    """The first `depth` blocks of a checkpoint; the top `trained` of them take gradients."""

    def __init__(
        self, folder: Path, *, precision: str, depth: int | None = None, trained: int = 0
    ) -> None:
        self.folder, self.shape, self.device = folder, read_architecture(folder), best_device()
        self.depth = depth or self.shape.depth
        if self.depth > self.shape.depth:
            raise InputError(f"depth is {depth}, but the encoder has {self.shape.depth} blocks.")
        self.frozen = max(0, self.depth - trained)
        whisper = self.shape.model_type == "whisper"
        self._parts = _WHISPER if whisper else _WAVEFORM
        frontend = MelFrontend if whisper else WaveformFrontend
        names = frontend.names(self.shape) + pair("encoder.layer_norm")
        names += [_BUCKET_BIASES] * (self.shape.model_type == "wavlm")
        names += [name for block in range(self.depth) for name in self._block_names(block)]
        stored = read_weights(folder)
        require(stored, names, folder)
        self.weights = {name: stored[name].to(self.device, torch.float32) for name in names}
        fast, exact = Arithmetic(precision, self.device), Arithmetic("float32", self.device)
        self._frontend = frontend(self.shape, self.weights, fast)
        # The last block of a post-norm model nearly cancels its input: bfloat16 is 4% off there.
        last = None if self.shape.norm_first else self.shape.depth - 1
        self._arithmetic = [exact if block == last else fast for block in range(self.depth)]
        self._operands = {
            name: self._arithmetic[block].operand(self.weights[name])
            for block in range(self.frozen)
            for name in self._block_names(block)
        }
        self.parameters = {
            name: self.weights[name].clone().requires_grad_()
            for block in range(self.frozen, self.depth)
            for name in self._block_names(block)
        }
        self.weights |= self.parameters

    def frames(self, clips: list[Samples]) -> tuple[Tensor, list[int]]:
        """Layer 0 of clips of at most `WINDOW_SECONDS`, packed, and each clip's count of frames."""
        pieces = []
        for clip in clips:
            wave = torch.tensor(clip, device=self.device)
            if self.shape.do_normalize:
                wave = (wave - wave.mean()) / torch.sqrt(wave.var(correction=0) + 1e-7)
            pieces.append(self._frontend(wave))
        hidden = torch.cat(pieces)
        if not self.shape.norm_first:
            hidden = self._norm(hidden, "encoder.layer_norm")
        return hidden, [len(piece) for piece in pieces]

    def layers(
        self, hidden: Tensor, lengths: list[int], blocks: range, *, dropout: float = 0.0
    ) -> Iterator[Tensor]:
        """Yield `hidden`, then the output of each block in turn."""
        yield hidden
        for block in blocks:
            prefix = f"encoder.layers.{block}"
            for norm, branch in (
                (f"{prefix}.{self._parts.first_norm}", self._attend),
                (f"{prefix}.final_layer_norm", self._feed_forward),
            ):
                inputs = self._norm(hidden, norm) if self.shape.norm_first else hidden
                hidden = hidden + functional.dropout(branch(inputs, lengths, block), dropout)
                if not self.shape.norm_first:
                    hidden = self._norm(hidden, norm)
            yield hidden

    def run(
        self, hidden: Tensor, lengths: list[int], blocks: range, *, dropout: float = 0.0
    ) -> Tensor:
        """The output of the last of `blocks`."""
        for layer in self.layers(hidden, lengths, blocks, dropout=dropout):
            hidden = layer
        return hidden

    def output(self, last_layer: Tensor) -> Tensor:
        """What transformers calls `last_hidden_state`."""
        return self._norm(last_layer, "encoder.layer_norm") if self.shape.norm_first else last_layer

    def save(self, folder: Path) -> None:
        """Write the encoder as a checkpoint in transformers' format."""
        depth = "encoder_layers" if self.shape.model_type == "whisper" else "num_hidden_layers"
        config = read_json(self.folder / "config.json") | {depth: self.depth}
        stale = ("architectures", "id2label", "label2id")
        kept = {
            key: value for key, value in config.items() if key not in stale and value is not None
        }
        write_json(kept, folder / "config.json")
        for file in self.folder.glob("*processor_config.json"):
            write_json(read_json(file), folder / file.name)
        tensors = {name: t.detach().cpu().contiguous() for name, t in self.weights.items()}
        save_file(tensors, folder / "model.safetensors", metadata={"format": "pt"})

    def _block_names(self, block: int) -> list[str]:
        attention, first_norm, widen, narrow = self._parts
        projections = [f"{attention}.{kind}_proj" for kind in ("q", "k", "v", "out")]
        names = pair(*projections, first_norm, widen, narrow, "final_layer_norm")
        if self.shape.model_type == "whisper":
            names.remove("self_attn.k_proj.bias")
        if self.shape.model_type == "wavlm":
            names += [*pair("attention.gru_rel_pos_linear"), "attention.gru_rel_pos_const"]
        return [f"encoder.layers.{block}.{name}" for name in names]

    def _norm(self, hidden: Tensor, module: str) -> Tensor:
        weight, bias = (self.weights[name] for name in pair(module))
        return functional.layer_norm(hidden, weight.shape, weight, bias, self.shape.layer_norm_eps)

    def _linear(self, inputs: Tensor, block: int, part: str, *, gelu: bool = False) -> Tensor:
        arithmetic = self._arithmetic[block]
        operands = [
            self._operands[name] if block < self.frozen else arithmetic.operand(self.weights[name])
            for name in pair(f"encoder.layers.{block}.{part}")
            if name in self.weights
        ]
        return arithmetic.linear(inputs, *operands, gelu=gelu)

    def _feed_forward(self, hidden: Tensor, _lengths: list[int], block: int) -> Tensor:
        wide = self._linear(hidden, block, self._parts.widen, gelu=True)
        return self._linear(wide, block, self._parts.narrow)

    def _attend(self, hidden: Tensor, lengths: list[int], block: int) -> Tensor:
        arithmetic, attention = self._arithmetic[block], self._parts.attention
        inputs = hidden.to(arithmetic.dtype)
        queries, keys, values = (
            self._by_head(arithmetic.operand(self._linear(inputs, block, part))).split(lengths, 2)
            for part in (f"{attention}.{kind}_proj" for kind in "qkv")
        )
        mixed = []
        for query, key, value, clip in zip(
            queries, keys, values, hidden.split(lengths), strict=True
        ):
            bias = None
            if self.shape.model_type == "wavlm":
                bias = arithmetic.operand(self._position_bias(clip, block))
            mixed.append(products.attention(query[0], key[0], value[0], bias))
        return self._linear(torch.cat(mixed), block, f"{attention}.out_proj")

    def _by_head(self, hidden: Tensor) -> Tensor:
        return hidden.unflatten(1, (self.shape.heads, -1)).transpose(0, 1)[None]

    def _position_bias(self, clip: Tensor, block: int) -> Tensor:
        """WavLM's bias by bucketed distance between frames, gated by the querying frame."""
        offsets = torch.arange(1 - len(clip), len(clip), device=self.device)
        side, distance = self.shape.num_buckets // 2, offsets.abs()
        near = side // 2
        scale = math.log(self.shape.max_bucket_distance / near)
        far = near + torch.log(distance.clamp(min=1) / near) / scale * (side - near)
        bucket = torch.where(distance < near, distance, far.long().clamp(max=side - 1))
        by_offset = self.weights[_BUCKET_BIASES][bucket + side * (offsets > 0)].T
        prefix = f"encoder.layers.{block}.attention"
        gate = [self.weights[name] for name in pair(f"{prefix}.gru_rel_pos_linear")]
        gates = functional.linear(self._by_head(clip), *gate).unflatten(3, (2, 4)).sum(4).sigmoid()
        constant = self.weights[f"{prefix}.gru_rel_pos_const"]
        strength = gates[..., :1] * (gates[..., 1:] * constant - 1) + 2
        return strength * by_offset.unfold(1, len(clip), 1).flip(1)
