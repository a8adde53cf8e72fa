"""Transcripts from Whisper, by transformers' own greedy decoding."""

from collections.abc import Callable

import torch
from transformers import WhisperForConditionalGeneration, WhisperProcessor

from howsaid.audio import RATE, Samples
from howsaid.nets.pretrained import load_whole
from howsaid.nets.running import by_window


def make(model: str, batch_seconds: float) -> Callable[[list[Samples]], list[dict[str, str]]]:
    network = load_whole(WhisperForConditionalGeneration, model)
    processor = WhisperProcessor.from_pretrained(model)
    multilingual = getattr(network.generation_config, "is_multilingual", False)
    prompt = {"language": "en", "task": "transcribe"} if multilingual else {}

    def transcribe(batch: list[Samples]) -> list[str]:
        # The decoder was trained on 30 s, so here the clip is padded. Neighbours do not matter.
        mel = processor(batch, sampling_rate=RATE, return_tensors="pt").input_features
        tokens = network.generate(mel.to(network.device, torch.float32), do_sample=False, **prompt)
        return processor.batch_decode(tokens, skip_special_tokens=True)

    def describe(clips: list[Samples]) -> list[dict[str, str]]:
        texts = by_window(transcribe, clips, min(batch_seconds, 60))
        return [{"text": " ".join(" ".join(pieces).split())} for pieces in texts]

    return describe
