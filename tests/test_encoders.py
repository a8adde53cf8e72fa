import re

import numpy as np
import pytest
import torch
import transformers as hf
from checkpoints import FAMILIES, prepared, randomised, save_encoder, save_recogniser
from safetensors.torch import load_file, save_file
from sounds import vowel

from howsaid import audio
from howsaid.errors import InputError
from howsaid.features import embeddings
from howsaid.hub import fetch_model
from howsaid.nets.encoder import Encoder
from howsaid.nets.running import by_window
from howsaid.speech import ctc

CLIPS = [vowel(120, 1.0, seed=1), vowel(200, 10.0, swing=0.1, seed=2), vowel(300, 0.1, seed=3)]


def reference_layers(model, wave):
    """What enters the first block, leaves each block, and leaves the encoder, by transformers."""
    body = getattr(model, model.base_model_prefix, model)
    encoder, layers = body.encoder, []
    hooks = [encoder.layers[0].register_forward_pre_hook(lambda _, given: layers.append(given[0]))]
    for block in encoder.layers:
        keep = lambda _, __, out: layers.append(out[0] if isinstance(out, tuple) else out)  # noqa: E731
        hooks.append(block.register_forward_hook(keep))
    with torch.no_grad():
        if model.config.model_type == "whisper":
            mel = hf.WhisperFeatureExtractor()(
                wave, sampling_rate=16000, padding="longest", return_tensors="pt"
            ).input_features
            frames, table = (mel.shape[2] + 1) // 2, encoder.embed_positions
            encoder.embed_positions = torch.nn.Embedding.from_pretrained(table.weight[:frames])
            encoder.config.max_source_positions = frames
            layers.append(encoder(mel).last_hidden_state)
            encoder.embed_positions = table
        else:
            layers.append(body(prepared(wave)).last_hidden_state)
    for hook in hooks:
        hook.remove()
    names = [*range(len(encoder.layers) + 1), "out"]
    return {name: layer[0].numpy() for name, layer in zip(names, layers, strict=True)}


def error(found, expected):
    return np.linalg.norm(found - expected) / np.linalg.norm(expected)


def assert_equals_transformers(folder, model, clips):
    clips = [clip[: len(clip) // 320 * 320] for clip in clips]  # Whisper's check wants even frames.
    for wave, row in zip(
        clips, embeddings.make(str(folder), "float32", None, 60)(clips), strict=True
    ):
        for name, frames in reference_layers(model, wave).items():
            assert error(row[f"mean_{name}"], frames.mean(0)) < 1e-4
            assert error(row[f"sd_{name}"], frames.std(0)) < 1e-4


@pytest.mark.parametrize("family", FAMILIES)
def test_every_layer_in_a_mixed_batch_equals_transformers_on_one_clip(family, tmp_path):
    assert_equals_transformers(save_encoder(family, tmp_path), randomised(FAMILIES[family]), CLIPS)


@pytest.mark.parametrize("name", ["facebook/wav2vec2-base-960h", "openai/whisper-tiny"])
def test_real_weights_on_real_speech(name, shared):
    clips = [audio.read(file) for file in sorted((shared / "data/ravdess").glob("*/*.flac"))[::100]]
    folder = fetch_model(name)["path"]
    assert_equals_transformers(
        folder, hf.AutoModel.from_pretrained(folder, dtype=torch.float32), clips[:2]
    )
    exact, fast = (embeddings.make(folder, p, None, 60)(clips) for p in ("float32", "bfloat16"))
    for column in exact[0]:
        assert (
            0
            < np.mean([error(f[column], e[column]) for f, e in zip(fast, exact, strict=True)])
            < 0.01
        )


def test_a_long_clip_is_pooled_over_equal_windows(tiny_encoder):
    wave = np.concatenate([vowel(100 + 40 * n, 25, seed=n + 1) for n in range(3)])
    (row,) = embeddings.make(str(tiny_encoder), "float32", None, 20)([wave])
    model = randomised(FAMILIES["wav2vec2-base"])
    frames = np.concatenate([reference_layers(model, window)[2] for window in np.split(wave, 3)])
    assert error(row["mean_2"], frames.mean(0)) < 1e-4
    assert error(row["sd_2"], frames.std(0)) < 1e-4


def test_depth_keeps_the_lower_layers_and_is_checked(tiny_encoder):
    whole, cut = (
        embeddings.make(str(tiny_encoder), "float32", d, 20)(CLIPS[:1])[0] for d in (None, 2)
    )
    np.testing.assert_array_equal(cut["mean_out"], whole["mean_2"])
    with pytest.raises(InputError, match="has 3 blocks"):
        Encoder(tiny_encoder, precision="float32", depth=4)


def test_a_missing_weight_is_refused(tmp_path):
    file = save_encoder("wavlm-base", tmp_path) / "model.safetensors"
    weights = load_file(file)
    del weights["encoder.layers.1.attention.gru_rel_pos_const"]
    save_file(weights, file)
    with pytest.raises(InputError, match="gru_rel_pos_const"):
        Encoder(tmp_path, precision="float32")


def test_batches_shrink_when_memory_runs_out():
    def work(batch):
        if len(batch) > 2:
            raise torch.OutOfMemoryError
        return [len(clip) for clip in batch]

    assert by_window(work, [np.zeros(n, np.float32) for n in range(1, 8)], 60) == [
        [n] for n in range(1, 8)
    ]


def test_transcripts_in_a_mixed_batch_equal_transformers_on_one_clip(tmp_path):
    folder, model = save_recogniser(tmp_path), randomised(FAMILIES["wav2vec2-base"])
    tokenizer = hf.Wav2Vec2CTCTokenizer(folder / "vocab.json")
    for wave, row in zip(CLIPS, ctc.make(str(folder), "float32", 60)(CLIPS), strict=True):
        spelled = tokenizer.decode(model(prepared(wave)).logits[0].argmax(1))
        assert row["text"].split() == re.sub("<.*?>", "", spelled).split()
