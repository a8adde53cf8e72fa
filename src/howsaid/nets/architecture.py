"""The switches of an encoder, from its own config. Needs no torch."""

from pathlib import Path
from typing import Literal

from pydantic import AliasChoices, BaseModel, Field, ValidationError

from howsaid.errors import InputError
from howsaid.files import read_json


class Architecture(BaseModel):
    """Defaults are transformers' own, which apply where a config is silent."""

    model_type: Literal["wav2vec2", "hubert", "wavlm", "whisper"]
    depth: int = Field(12, validation_alias=AliasChoices("encoder_layers", "num_hidden_layers"))
    heads: int = Field(
        12, validation_alias=AliasChoices("encoder_attention_heads", "num_attention_heads")
    )
    dropout: float = Field(0.1, validation_alias=AliasChoices("hidden_dropout", "dropout"))
    conv_stride: list[int] = [5, 2, 2, 2, 2, 2, 2]
    conv_bias: bool = False
    feat_extract_norm: Literal["group", "layer"] = "group"
    feat_proj_layer_norm: bool = True
    do_stable_layer_norm: bool = False
    num_conv_pos_embedding_groups: int = 16
    layer_norm_eps: float = 1e-5
    num_buckets: int = 320
    max_bucket_distance: int = 800
    do_normalize: bool = True
    # Variants that the forward pass does not have. They are refused, never run wrongly.
    sampling_rate: Literal[16000] = 16000
    hidden_act: Literal["gelu"] = "gelu"
    feat_extract_activation: Literal["gelu"] = "gelu"
    activation_function: Literal["gelu"] = "gelu"
    add_adapter: Literal[False] = False
    adapter_attn_dim: None = None
    conv_pos_batch_norm: Literal[False] = False

    @property
    def norm_first(self) -> bool:
        return self.do_stable_layer_norm or self.model_type == "whisper"


def read_architecture(folder: Path) -> Architecture:
    config = read_json(folder / "config.json")
    settings = {"do_normalize": config.get("model_type") != "whisper"}
    for file in sorted(folder.glob("*processor_config.json"), reverse=True):
        content = read_json(file)
        settings |= content.get("feature_extractor", content)
    try:
        return Architecture.model_validate(config | settings)
    except ValidationError as error:
        found = "; ".join(f"{item['loc'][0]}: {item['msg']}" for item in error.errors())
        raise InputError(
            f"The encoder in {folder} is not one that howsaid runs ({found})"
        ) from None
