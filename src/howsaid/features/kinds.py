"""Every extractor by name. Imports none of them."""

from typing import NamedTuple


class Kind(NamedTuple):
    module: str
    engines: tuple[str, ...] = ()  # Distributions whose version is part of the fingerprint.
    network: bool = False  # Runs on torch: in threads, and on a GPU where there is one.


KINDS = {
    "opensmile": Kind("howsaid.features.smile", ("opensmile",)),
    "praat": Kind("howsaid.features.praat", ("praat-parselmouth",)),
    "acoustic": Kind("howsaid.features.acoustic", ("opensmile",)),
    "encoder": Kind("howsaid.features.embeddings", network=True),
    "logits": Kind("howsaid.features.logits", ("transformers",), network=True),
    "ctc": Kind("howsaid.speech.ctc", network=True),
    "whisper": Kind("howsaid.speech.whisper", ("transformers",), network=True),
}
