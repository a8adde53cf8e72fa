"""Check each GPU path against the CPU, and time both. Needs no data and no network.

The models have their real sizes and random weights. Exits with 1 if any result disagrees.
"""

import argparse
import json
import os
import sys
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import polars as pl
import soundfile
import torch
import transformers as hf
from common import show
from costs import Run, of_function
from joblib import cpu_count
from races.learners import our_networks, plain_networks

from howsaid.arrays import Array
from howsaid.config.data import Corpus
from howsaid.config.subjects import Model
from howsaid.corpora.manifest import read_manifest
from howsaid.corpora.scan import scan
from howsaid.features.extract import Features, Spec
from howsaid.hub import fetch_model
from howsaid.regress.train import POOLED, train_regressor
from howsaid.store import Workplace

_TINY = {"hidden_size": 48, "num_hidden_layers": 2, "intermediate_size": 48, "conv_dim": (16,) * 7}
_PRE_NORM = {"feat_extract_norm": "layer", "do_stable_layer_norm": True, "conv_bias": True}
_NO_DROPOUT = {"hidden_dropout": 0.0}  # A GPU draws other random numbers.
_LETTERS = ["<pad>", "|", *"ABCDEFGHIJKLMNOPQRSTUVWXYZ'", "<s>", "</s>", "<unk>"]
_PLAIN_LOOP = "probe networks, one PyTorch loop each"


class Check(NamedTuple):
    name: str
    run: Run
    tolerance: float  # On the length of the difference, over that of the CPU's result.


def write_inputs(folder: Path, tiny: bool) -> None:
    torch.manual_seed(0)
    size = _TINY if tiny else {}
    whisper = {"d_model": 48 if tiny else 768, "encoder_layers": 2 if tiny else 12}
    whisper |= {"encoder_attention_heads": 12, "decoder_attention_heads": 12, "decoder_layers": 1}
    models = {
        "wav2vec2": hf.Wav2Vec2ForCTC(hf.Wav2Vec2Config(**size, **_NO_DROPOUT)),
        "hubert": hf.HubertModel(hf.HubertConfig(**size, **_PRE_NORM)),
        "wavlm": hf.WavLMModel(hf.WavLMConfig(**size, **_PRE_NORM)),
        "whisper": hf.WhisperModel(hf.WhisperConfig(**whisper)),
        "classifier": hf.Wav2Vec2ForSequenceClassification(hf.Wav2Vec2Config(**size)),
    }
    for name, model in models.items():
        model.save_pretrained(folder / name)
    hf.Wav2Vec2FeatureExtractor().save_pretrained(folder / "classifier")
    vocabulary = {letter: index for index, letter in enumerate(_LETTERS)}
    (folder / "wav2vec2/vocab.json").write_text(json.dumps(vocabulary))
    rng, rows = np.random.default_rng(0), []
    for number in range(12 if tiny else 96):
        level, times = rng.random(), np.arange(rng.uniform(1, 2 if tiny else 10) * 16_000) / 16_000
        tone = np.sin(2 * np.pi * (100 + 200 * level) * times) * np.sin(7 * times) ** 2
        soundfile.write(folder / f"{number}.wav", rng.normal(0.2 * tone, 0.01), 16_000)
        rows.append((f"{number}.wav", level, "train" if number % 4 else "dev"))
    pl.DataFrame(rows, ["file", "level", "part"], orient="row").write_csv(folder / "clips.csv")


def checks(folder: Path, tiny: bool) -> Iterator[Check]:
    def fresh() -> Workplace:
        return Workplace(folder / f"store-{time.time_ns()}", cpu_count())

    table = read_manifest(Corpus(path=str(folder / "clips.csv"))).table
    clips = scan(table, fresh()).clips.cast({"level": pl.Float64})

    def encoder(name: str, precision: str = "float32") -> Spec:
        pin = fetch_model(str(folder / name))
        return {"kind": "encoder", "model": pin, "precision": precision, "depth": None}

    def block(spec: Spec, name: str = POOLED) -> Array:
        return Features(spec, clips, fresh()).block(name)

    def letters(spec: Spec) -> Array:
        texts = Features(spec, clips, fresh()).table()["text"]
        return np.array([[text.count(letter) for letter in _LETTERS[2:]] for text in texts])

    def tuned(spec: Spec) -> Array:
        model, place = Model(encoder="e", corpus="c", targets="level", train="transformer"), fresh()
        model = model.model_copy(update={"epochs": 1, "learning_rate": 1e-5})
        trained = train_regressor(model, clips, spec, place.store / "tuned", 0, place)
        return trained.head(Features(trained.spec, clips, place).block)

    def in_little_memory(spec: Spec) -> Array:
        if torch.cuda.is_available():
            torch.cuda.empty_cache()
            torch.cuda.set_per_process_memory_fraction(1.5e9 / torch.cuda.mem_get_info()[1])
        return block(spec)

    for name in ("wav2vec2", "hubert", "wavlm", "whisper"):
        yield Check(f"{name}, float32", partial(block, encoder(name)), 1e-3)
        yield Check(f"{name}, bfloat16", partial(block, encoder(name, "bfloat16")), 2e-2)
    ctc = {"kind": "ctc", "model": encoder("wav2vec2")["model"], "precision": "float32"}
    yield Check("transcription", partial(letters, ctc), 2e-2)
    logits = {"kind": "logits", "model": encoder("classifier")["model"]}
    yield Check("a transformers classifier", partial(block, logits, "logits"), 1e-3)
    for precision, tolerance in (("float32", 1e-2), ("bfloat16", 1e-1)):
        spec = encoder("wav2vec2", precision)
        yield Check(f"fine-tuning, {precision}", partial(tuned, spec), tolerance)
    epochs = 1 if tiny else 20
    yield Check("probe networks", our_networks(cpu_count(), epochs), 5e-2)
    yield Check(_PLAIN_LOOP, plain_networks(epochs), np.inf)  # For its time alone.
    yield Check("batches that shrink", partial(in_little_memory, encoder("wav2vec2")), 1e-3)


def one_side(folder: Path, tiny: bool, gpu: bool) -> Run:
    if not gpu:
        os.environ["CUDA_VISIBLE_DEVICES"] = ""

    def run() -> dict[str, tuple[float, Array, float]]:
        found = {}
        for name, check, tolerance in checks(folder, tiny):
            if torch.cuda.is_available():
                check()  # Loads the kernels.
            torch.set_num_threads(cpu_count())
            began = time.perf_counter()
            result = check()
            found[name] = time.perf_counter() - began, result, tolerance
        return found

    return run


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rehearse", action="store_true", help="tiny models; needs no GPU")
    tiny = parser.parse_args().rehearse
    if not (present := torch.cuda.is_available()) and not tiny:
        sys.exit("PyTorch sees no GPU here.")
    with TemporaryDirectory() as folder:
        write_inputs(Path(folder), tiny)
        cpu, gpu = (
            of_function(partial(one_side, Path(folder), tiny, side), runs=1).result
            for side in (False, True)
        )
    rows = []
    for name, (seconds, expected, tolerance) in cpu.items():
        error = np.linalg.norm(gpu[name][1] - expected) / np.linalg.norm(expected)
        times = {"CPU, s": seconds, "GPU, s": gpu[name][0], "ratio": seconds / gpu[name][0]}
        rows.append({"path": name, **times, "error": error, "agrees": bool(error <= tolerance)})
    show(torch.cuda.get_device_name() if present else "No GPU: the CPU twice", pl.DataFrame(rows))
    print(f"Probe networks together: {gpu[_PLAIN_LOOP][0] / gpu['probe networks'][0]:.1f} times")
    return 0 if all(row["agrees"] for row in rows) else 1


if __name__ == "__main__":
    sys.exit(main())
