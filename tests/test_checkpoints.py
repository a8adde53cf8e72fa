import json
import os

import numpy as np
import pytest
import soundfile
import torch
import transformers as hf
from checkpoints import LARGE, SMALL, prepared, randomised, save, save_audeering
from sounds import vowel

from howsaid import InputError, predict
from howsaid.hub import fetch_model
from howsaid.subjects.checkpoint import import_checkpoint

WAVE = vowel(180, 0.8, swing=0.1, seed=1)


def run(checkpoint, tmp_path, wave=WAVE):
    soundfile.write(tmp_path / "clip.wav", wave, 16000, "FLOAT")
    import_checkpoint(fetch_model(str(checkpoint)), None, "exact", tmp_path / "subject", tmp_path)
    return predict(tmp_path / "subject", tmp_path / "clip.wav", cores=1).drop("file")


def test_the_audeering_format_keeps_its_own_head_and_order(tmp_path):
    encoder, head = save_audeering(tmp_path / "model")
    with torch.no_grad():
        pooled = encoder(prepared(WAVE)).last_hidden_state.mean(1)
    hidden = torch.tanh(pooled @ head["classifier.dense.weight"].T + head["classifier.dense.bias"])
    expected = hidden @ head["classifier.out_proj.weight"].T + head["classifier.out_proj.bias"]
    found = run(tmp_path / "model", tmp_path)
    assert found.columns == ["arousal", "dominance", "valence"]
    np.testing.assert_allclose(found.to_numpy(), expected, atol=1e-4)


def test_the_real_audeering_model_gives_its_cards_values(tmp_path):
    name = "audeering/wav2vec2-large-robust-12-ft-emotion-msp-dim"
    try:
        fetch_model(name)
    except InputError:
        pytest.skip(f"{name} cannot be downloaded here")
    found = run(name, tmp_path, np.zeros(16000))
    np.testing.assert_allclose(found.row(0), [0.5460754, 0.6062266, 0.40431657], atol=1e-3)


LABELS = {"id2label": {0: "sad", 1: "angry", 2: "happy"}}
CLASSIFIERS = {
    "wav2vec2": lambda: hf.Wav2Vec2ForSequenceClassification(hf.Wav2Vec2Config(**SMALL, **LABELS)),
    "weighted hubert": lambda: hf.HubertForSequenceClassification(
        hf.HubertConfig(**LARGE, **LABELS, use_weighted_layer_sum=True)
    ),
    "weighted wavlm": lambda: hf.WavLMForSequenceClassification(
        hf.WavLMConfig(**SMALL, **LABELS, use_weighted_layer_sum=True)
    ),
    "another family": lambda: hf.UniSpeechSatForSequenceClassification(
        hf.UniSpeechSatConfig(**SMALL, **LABELS)
    ),
}


@pytest.mark.parametrize("name", CLASSIFIERS)
def test_a_transformers_classifier_gives_its_own_probabilities(name, tmp_path):
    model = randomised(CLASSIFIERS[name])
    with torch.no_grad():
        expected = model(prepared(WAVE)).logits.softmax(1)
    found = run(save(model, tmp_path / "model"), tmp_path)
    np.testing.assert_allclose(found.select("p_sad", "p_angry", "p_happy"), expected, atol=1e-4)


def test_a_missing_head_is_refused(tmp_path):
    save_audeering(tmp_path / "ours", head=False)
    save(
        randomised(lambda: hf.UniSpeechSatModel(hf.UniSpeechSatConfig(**SMALL))), tmp_path / "other"
    )
    for name in ("ours", "other"):
        with pytest.raises(InputError, match=r"lacks weights: .*classifier"):
            run(tmp_path / name, tmp_path)


class Touch:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return os.mkdir, (str(self.path),)


def test_a_checkpoints_own_code_is_never_run(tmp_path):
    folder, trace = tmp_path / "model", tmp_path / "ran"
    save_audeering(folder)
    (folder / "model.safetensors").unlink()
    torch.save({"weight": Touch(trace)}, folder / "pytorch_model.bin")
    with pytest.raises(InputError, match="more than plain tensors"):
        run(folder, tmp_path)
    (folder / "own.py").write_text(f"import os\nos.mkdir({str(trace)!r})")
    code = {"AutoConfig": "own.Config", "AutoModelForAudioClassification": "own.Model"}
    (folder / "config.json").write_text(json.dumps({"model_type": "own", "auto_map": code}))
    with pytest.raises(InputError, match="its own code"):
        run(folder, tmp_path)
    assert not trace.exists()
