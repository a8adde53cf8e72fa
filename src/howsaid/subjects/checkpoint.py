"""Turning a published checkpoint into a subject. None of its own code is ever run."""

import shutil
from pathlib import Path
from typing import Any

import numpy as np

from howsaid.errors import InputError
from howsaid.features.extract import Spec, settle_precision
from howsaid.files import read_json, write_json
from howsaid.hub import Pin
from howsaid.nets.checkpoint import read_weights, require
from howsaid.nets.encoder import Encoder
from howsaid.nets.frontends import pair
from howsaid.regress.head import Activation, Dense, Head
from howsaid.spelling import column_name, tidy
from howsaid.subjects.card import CARD, Card, find_subject, read_card, write_card

_DIMENSIONS = {"arousal", "dominance", "valence"}


def import_checkpoint(
    pin: Pin, target: str | None, precision: str, folder: Path, store: Path
) -> None:
    if saved := find_subject(pin["path"]):
        shutil.copytree(saved, folder, dirs_exist_ok=True)
        card = read_card(folder)
        write_json(card.model_dump() | {"target": target or card.target}, folder / CARD)
        return
    source = Path(pin["path"])
    config = read_json(source / "config.json")
    spec: Spec
    if config.get("model_type") in ("wav2vec2", "hubert", "wavlm") and not config.get(
        "add_adapter"
    ):
        spec = {"kind": "encoder", "model": pin, "precision": precision, "depth": None}
        head = _pooled_head(source, config)
    else:
        spec, head = {"kind": "logits", "model": pin}, _whole_model(source)
    count = len(head.layers[-1].bias)
    names = config.get("id2label") or {str(index): f"LABEL_{index}" for index in range(count)}
    if sorted(map(int, names)) != list(range(count)) or len(set(names.values())) != count:
        raise InputError(f"{pin['name']} has {count} outputs, but its id2label names {len(names)}.")
    outputs = [tidy(str(names[key])) for key in sorted(names, key=int)]
    activation = _activation(config, outputs)
    if activation != "softmax":
        outputs = [column_name(output) for output in outputs]
    last = head.layers[-1].model_copy(update={"activation": activation})
    Head(mix=head.mix, layers=[*head.layers[:-1], last]).save(folder / "model")
    card = Card(
        kind="head",
        features={"encoder": settle_precision(spec, store)},
        outputs=outputs,
        categorical=activation == "softmax",
        target=target,
    )
    write_card(card, folder)


def _pooled_head(source: Path, config: dict[str, Any]) -> Head:
    """audEERING's head, or transformers' own. Both can be taken after the mean over time."""
    depth = Encoder(source, precision="float32").depth  # Refuses missing encoder weights early.
    weights = read_weights(source)

    def dense(module: str, activation: Activation = "none") -> Dense:
        weight, bias = (weights[name].float().numpy() for name in pair(module))
        return Dense(weight=weight, bias=bias, activation=activation)

    standard = any(
        name.endswith("ForSequenceClassification") for name in config.get("architectures") or []
    )
    if "projector.weight" not in weights and (not standard or "classifier.dense.weight" in weights):
        require(weights, pair("classifier.dense", "classifier.out_proj"), source)
        if config.get("pooling_mode", "mean") != "mean":
            raise InputError(
                f"The head in {source} pools by {config['pooling_mode']}, not by mean."
            )
        layers = [dense("classifier.dense", "tanh"), dense("classifier.out_proj")]
        return Head(mix={"mean_out": 1}, layers=layers)
    weighted = bool(config.get("use_weighted_layer_sum"))
    require(weights, pair("projector", "classifier") + ["layer_weights"] * weighted, source)
    mix = {"mean_out": 1.0}
    if weighted:
        shares = weights["layer_weights"].float().softmax(0).tolist()
        # transformers 4 gave, and so trained on, the last layer after the final norm; 5 gives it
        # before.
        last = "out" if str(config.get("transformers_version")).startswith("4.") else depth
        mix = dict(zip((f"mean_{n}" for n in (*range(depth), last)), shares, strict=True))
    return Head(mix=mix, layers=[dense("projector"), dense("classifier")])


def _whole_model(source: Path) -> Head:
    from transformers import AutoModelForAudioClassification

    from howsaid.nets.pretrained import load_whole

    count = load_whole(AutoModelForAudioClassification, str(source)).config.num_labels
    return Head(mix={"logits": 1}, layers=[Dense(weight=np.eye(count), bias=np.zeros(count))])


def _activation(config: dict[str, Any], outputs: list[str]) -> Activation:
    problem = config.get("problem_type")
    if (
        problem == "regression"
        or len(outputs) == 1
        or set(map(column_name, outputs)) <= _DIMENSIONS
    ):
        return "none"
    return "sigmoid" if problem == "multi_label_classification" else "softmax"
