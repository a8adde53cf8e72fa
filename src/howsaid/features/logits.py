"""The outputs of any audio classifier or regressor that transformers knows."""

from collections.abc import Callable

import numpy as np
import soxr
from transformers import AutoFeatureExtractor, AutoModelForAudioClassification

from howsaid.audio import RATE, Samples
from howsaid.nets.pretrained import load_whole
from howsaid.nets.running import by_window


def make(model: str, batch_seconds: float) -> Callable[[list[Samples]], list[dict[str, Samples]]]:
    network = load_whole(AutoModelForAudioClassification, model)
    extractor = AutoFeatureExtractor.from_pretrained(model, trust_remote_code=False)

    def alone(window: Samples) -> Samples:
        """One clip at a time: padding changes the result of many models."""
        rate = extractor.sampling_rate
        wave = window if rate == RATE else soxr.resample(window, RATE, rate)
        inputs = extractor(wave, sampling_rate=rate, return_tensors="pt").to(network.device)
        return network(**inputs).logits[0].cpu().numpy()

    def describe(clips: list[Samples]) -> list[dict[str, Samples]]:
        logits = by_window(lambda batch: [alone(window) for window in batch], clips, batch_seconds)
        return [{"logits": np.mean(pieces, axis=0)} for pieces in logits]

    return describe
