"""Encoders beside transformers in float32. Both sides load the model and read the files."""

import shutil
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import soundfile
import torch
import transformers
from common import W2V2, Bench
from costs import Cost, Run, compared, of_function, of_torch_peer
from torch.utils.flop_counter import FlopCounterMode

from howsaid.arrays import Array, layers_among
from howsaid.audio import RATE
from howsaid.clips import clips_of
from howsaid.features import embeddings
from howsaid.features.extract import Features, Spec
from howsaid.hub import Pin, fetch_model
from howsaid.nets.arithmetic import fast_precision
from howsaid.nets.products import linear
from howsaid.speech.transcripts import word_errors
from howsaid.store import Workplace

LENGTHS = {"short": (1, 2), "long": (20, 28), "mixed": (1, 15)}  # Seconds.
PRECISIONS = sorted({"float32", fast_precision()}, reverse=True)
BATCH = 8
_LARGE = {
    "hidden_size": 1024,
    "num_hidden_layers": 24,
    "num_attention_heads": 16,
    "intermediate_size": 4096,
    "feat_extract_norm": "layer",
    "do_stable_layer_norm": True,
    "conv_bias": True,
}


def base(bench: Bench) -> Iterator[dict]:
    yield from _every_layer(bench, "wav2vec2-base-960h", fetch_model(W2V2["model"]), 160)


def large(bench: Bench) -> Iterator[dict]:
    folder = bench.work / "large-encoder"
    if not folder.exists():
        torch.manual_seed(0)
        transformers.Wav2Vec2Model(transformers.Wav2Vec2Config(**_LARGE)).save_pretrained(folder)
        transformers.Wav2Vec2FeatureExtractor(return_attention_mask=True).save_pretrained(folder)
    yield from _every_layer(bench, "wav2vec2-large, random", fetch_model(str(folder)), 80)


def transcription(bench: Bench) -> Iterator[dict]:
    clips, pin = bench.ljspeech().head(16), fetch_model(W2V2["model"])

    def error_rate(texts: list[str]) -> float:
        errors, words = np.sum(list(map(word_errors, clips["text"], texts)), axis=0)
        return errors / words

    peer, way = _best_peer(partial(_peer_texts, pin, clips))
    for precision in PRECISIONS:
        spec = {"kind": "ctc", "model": pin, "precision": precision}
        ours = of_function(partial(_ours, spec, clips, _cold(bench)))
        rates = f"word error rate {error_rate(ours.result):.1%} and {error_rate(peer.result):.1%}"
        yield compared(f"Transcription, {precision}; peer {way}", ours, peer, rates)


def whisper(bench: Bench) -> Iterator[dict]:
    clips = bench.clips("ravdess", layout="ravdess").head(24)
    yield from _layers(bench, "whisper-small, RAVDESS", fetch_model("openai/whisper-small"), clips)


def matrix_rate(bench: Bench) -> Iterator[dict]:
    """The encoder's arithmetic a second, beside that of one large product."""
    clips, pin = _cut(bench, "mixed", 160), fetch_model(W2V2["model"])
    describe = embeddings.make(pin["path"], "float32", None, 20)
    counted = {torch.ops.mkldnn._linear_pointwise: _operations}
    with FlopCounterMode(display=False, custom_mapping=counted) as counter:  # Not fused attention.
        describe([clip.samples() for clip in clips_of(clips)])
    for precision in PRECISIONS:
        ours = of_function(partial(_ours, _spec(pin, precision), clips, _cold(bench)))
        product = of_function(partial(_product, precision))
        rate, peak = counter.get_total_flops() / ours.seconds, product.result / product.seconds
        yield {
            "precision": precision,
            "encoder, GFLOP/s": rate / 1e9,
            "product, GFLOP/s": peak / 1e9,
            "share": rate / peak,
        }


def _every_layer(bench: Bench, name: str, pin: Pin, seconds: float) -> Iterator[dict]:
    for kind in LENGTHS:
        yield from _layers(bench, f"{name}, {kind} clips", pin, _cut(bench, kind, seconds))


def _layers(bench: Bench, work: str, pin: Pin, clips: pl.DataFrame) -> Iterator[dict]:
    peer, way = _best_peer(partial(_peer_layers, pin, clips))
    for precision in PRECISIONS:
        ours = of_function(partial(_ours, _spec(pin, precision), clips, _cold(bench)))
        errors = np.linalg.norm(ours.result - peer.result, axis=2)
        worst = (errors / np.linalg.norm(peer.result, axis=2)).mean(1).max()
        agreement = f"mean error of the worst layer {worst:.0e}"
        if "whisper" in work:
            agreement = "not compared: the peer pads to 30 s"
        yield compared(f"{work}, {precision}; peer {way}", ours, peer, agreement)


def _cut(bench: Bench, kind: str, seconds: float) -> pl.DataFrame:
    """At least this many seconds of read speech, as an even number of clips."""
    speech = np.concatenate([clip.samples() for clip in clips_of(bench.ljspeech())])
    rng, folder, files, start = np.random.default_rng(0), bench.folder(kind), [], 0
    while start < seconds * RATE or len(files) % 2:
        length = round(rng.uniform(*LENGTHS[kind]) * RATE)
        files.append(f"{len(files)}.wav")
        soundfile.write(folder / files[-1], speech[start : (start := start + length)], RATE)
    pl.DataFrame({"file": files}).write_csv(folder / "clips.csv")
    return bench.clips(str(folder / "clips.csv"))


def _spec(pin: Pin, precision: str) -> Spec:
    return {"kind": "encoder", "model": pin, "precision": precision, "depth": None}


def _cold(bench: Bench) -> Workplace:
    return bench.place._replace(store=bench.work / "cold-store")


def _ours(spec: Spec, clips: pl.DataFrame, place: Workplace) -> Run:
    def run() -> Array | list[str]:
        shutil.rmtree(place.store, ignore_errors=True)
        features = Features(spec, clips, place)
        features.fill()
        if spec["kind"] == "ctc":
            return features.table()["text"].to_list()
        return np.array([features.block(f"mean_{n}") for n in layers_among(features.columns())])

    return run


def _best_peer(prepare: partial[Run]) -> tuple[Cost, str]:
    """The faster way's cost, with the result of single clips, which padding does not change."""
    single, batched = (of_torch_peer(partial(prepare, size)) for size in (1, BATCH))
    if single.seconds <= batched.seconds:
        return single, "single"
    return batched._replace(result=single.result), "batched"


def _batches(folder: str, clips: pl.DataFrame, size: int) -> Iterator[tuple[Array, Any]]:
    """Rows of like length together, with the model's input."""
    extractor = transformers.AutoFeatureExtractor.from_pretrained(folder)
    padding = "max_length" if "Whisper" in type(extractor).__name__ else "longest"
    order = np.argsort(clips["audio_seconds"].to_numpy())
    for rows in np.split(order, range(size, len(order), size)):
        waves = [clip.samples() for clip in clips_of(clips[rows])]
        yield rows, extractor(waves, sampling_rate=RATE, padding=padding, return_tensors="pt")


def _peer_layers(pin: Pin, clips: pl.DataFrame, size: int) -> Run:
    load = partial(transformers.AutoModel.from_pretrained, pin["path"], dtype=torch.float32)
    load()  # Imports the model's code.

    @torch.inference_mode()
    def run() -> Array:
        model, pooled = load(), {}
        encoder = model.encoder if model.config.model_type == "whisper" else model
        for rows, inputs in _batches(pin["path"], clips, size):
            layers = encoder(**inputs, output_hidden_states=True).hidden_states
            means = torch.stack([layer.mean(1) for layer in layers], dim=1).numpy()
            pooled |= dict(zip(rows, means, strict=True))
        return np.stack([pooled[row] for row in range(len(clips))], axis=1)

    return run


def _peer_texts(pin: Pin, clips: pl.DataFrame, size: int) -> Run:
    tokenizer = transformers.AutoTokenizer.from_pretrained(Path(pin["path"]))
    load = transformers.Wav2Vec2ForCTC.from_pretrained

    @torch.inference_mode()
    def run() -> list[str]:
        model, texts = load(pin["path"]), {}
        for rows, inputs in _batches(pin["path"], clips, size):
            best = model(**inputs).logits.argmax(2)
            texts |= dict(zip(rows, tokenizer.batch_decode(best), strict=True))
        return [texts[row] for row in range(len(clips))]

    return run


def _operations(inputs: torch.Size, weight: torch.Size, *_: object, **__: object) -> int:
    return 2 * inputs.numel() * weight[0]


def _product(precision: str, side: int = 2048, repeats: int = 20) -> Run:
    matrix = torch.randn(side, side).to(getattr(torch, precision))

    def run() -> int:
        for _ in range(repeats):
            linear(matrix, matrix)
        return repeats * _operations(matrix.shape, matrix.shape)

    return run
