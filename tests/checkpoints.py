"""Tiny random checkpoints that keep each real model's switches and file format."""

import json

import torch
import transformers as hf
from safetensors.torch import save_file

SMALL = {
    "hidden_size": 32,
    "num_hidden_layers": 3,
    "num_attention_heads": 4,
    "intermediate_size": 48,
    "conv_dim": (16,) * 7,
    "num_conv_pos_embeddings": 16,
    "num_conv_pos_embedding_groups": 4,
}
LARGE = SMALL | {"feat_extract_norm": "layer", "do_stable_layer_norm": True}
WHISPER = {"d_model": 32, "encoder_layers": 3, "decoder_layers": 1, "encoder_attention_heads": 4}
WHISPER |= {"decoder_attention_heads": 4, "encoder_ffn_dim": 48, "decoder_ffn_dim": 8}
FAMILIES = {
    "wav2vec2-base": lambda: hf.Wav2Vec2ForCTC(hf.Wav2Vec2Config(**SMALL)),
    "wav2vec2-robust": lambda: hf.Wav2Vec2ForPreTraining(
        hf.Wav2Vec2Config(**LARGE, conv_bias=True)
    ),
    "hubert-large": lambda: hf.HubertModel(hf.HubertConfig(**LARGE, conv_bias=True)),
    "hubert-distilled": lambda: hf.HubertModel(
        hf.HubertConfig(**SMALL, feat_proj_layer_norm=False)
    ),
    "wavlm-large": lambda: hf.WavLMModel(
        hf.WavLMConfig(**LARGE, num_buckets=32, max_bucket_distance=60)
    ),
    "wavlm-base": lambda: hf.WavLMModel(hf.WavLMConfig(**SMALL)),
    "whisper": lambda: hf.WhisperForConditionalGeneration(hf.WhisperConfig(**WHISPER)),
}
OLD_FORMAT = ("wav2vec2-robust", "hubert-large", "wavlm-large")


def randomised(build):
    """Fresh models have zero biases and unit norms, which would hide a forgotten weight."""
    torch.manual_seed(0)
    model = build().eval()
    with torch.no_grad():
        for parameter in model.parameters():
            parameter += 0.1 * torch.randn_like(parameter)
    return model


def save(model, folder, *, old_format=False):
    model.save_pretrained(folder)
    whisper = model.config.model_type == "whisper"
    (hf.WhisperFeatureExtractor if whisper else hf.Wav2Vec2FeatureExtractor)().save_pretrained(
        folder
    )
    if old_format:
        weights = {
            name.replace("parametrizations.weight.original0", "weight_g").replace(
                "parametrizations.weight.original1", "weight_v"
            ): tensor
            for name, tensor in model.state_dict().items()
        }
        torch.save(weights, folder / "pytorch_model.bin")
        (folder / "model.safetensors").unlink()
    return folder


def save_encoder(family, folder):
    return save(randomised(FAMILIES[family]), folder, old_format=family in OLD_FORMAT)


def save_recogniser(folder):
    letters = ["<pad>", "|", *"ABCDEFGHIJKLMNOPQRSTUVWXYZ'", "<s>", "</s>", "<unk>"]
    vocabulary = json.dumps({letter: n for n, letter in enumerate(letters)})
    (save_encoder("wav2vec2-base", folder) / "vocab.json").write_text(vocabulary)
    return folder


def save_audeering(folder, *, head=True):
    """Returns the bare encoder and the head's tensors, as the reference."""
    encoder = randomised(lambda: hf.Wav2Vec2Model(hf.Wav2Vec2Config(**LARGE, conv_bias=True)))
    save(encoder, folder)
    shapes = {
        "dense.weight": (32, 32),
        "dense.bias": (32,),
        "out_proj.weight": (3, 32),
        "out_proj.bias": (3,),
    }
    tensors = {f"classifier.{name}": 0.2 * torch.randn(shape) for name, shape in shapes.items()}
    tensors["classifier.out_proj.weight"] /= 10  # Outputs near 0.5, as the real model gives.
    tensors["classifier.out_proj.bias"] = torch.tensor([0.55, 0.6, 0.4])
    weights = {f"wav2vec2.{name}": tensor for name, tensor in encoder.state_dict().items()}
    save_file(weights | (tensors if head else {}), folder / "model.safetensors")
    config = json.loads((folder / "config.json").read_text()) | {
        "architectures": ["Wav2Vec2ForSpeechClassification"],
        "id2label": {"2": "valence", "0": "arousal", "1": "dominance"},
        "pooling_mode": "mean",
        "problem_type": "regression",
        "vocab_size": None,
    }
    (folder / "config.json").write_text(json.dumps(config))
    return encoder, tensors


def prepared(wave):
    return hf.Wav2Vec2FeatureExtractor()(
        wave, sampling_rate=16000, return_tensors="pt"
    ).input_values
