"""Transcripts from a CTC model such as wav2vec2-base-960h, by greedy decoding."""

from collections.abc import Callable
from pathlib import Path

import torch
from torch.nn import functional

from howsaid.audio import Samples
from howsaid.files import read_json
from howsaid.nets.checkpoint import read_weights, require
from howsaid.nets.encoder import Encoder
from howsaid.nets.frontends import pair
from howsaid.nets.running import by_window


def make(
    model: str, precision: str, batch_seconds: float
) -> Callable[[list[Samples]], list[dict[str, str]]]:
    folder = Path(model)
    encoder, weights = Encoder(folder, precision=precision), read_weights(folder)
    require(weights, pair("lm_head"), folder)
    head = [weights[name].to(encoder.device, torch.float32) for name in pair("lm_head")]
    # The blank, and the other special tokens, are those in brackets.
    letters = {
        index: "" if len(token) > 1 and token[0] in "<[" else token.replace("|", " ")
        for token, index in read_json(folder / "vocab.json").items()
    }

    def transcribe(batch: list[Samples]) -> list[str]:
        hidden, lengths = encoder.frames(batch)
        hidden = encoder.output(encoder.run(hidden, lengths, range(encoder.depth)))
        best = functional.linear(hidden, *head).argmax(1).cpu()
        return [
            "".join(letters.get(index, "") for index in clip.unique_consecutive().tolist())
            for clip in best.split(lengths)
        ]

    def describe(clips: list[Samples]) -> list[dict[str, str]]:
        texts = by_window(transcribe, clips, batch_seconds)
        return [{"text": " ".join(" ".join(pieces).split())} for pieces in texts]

    return describe
