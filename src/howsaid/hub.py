"""Finding a model's files, by hub name or folder, and pinning them by content."""

import hashlib
from pathlib import Path
from typing import TypedDict

from howsaid.errors import InputError
from howsaid.fingerprint import digest

_SETTINGS = ["*.json", "merges.txt"]
_WEIGHTS = (["model*.safetensors"], ["pytorch_model*.bin"])


class Pin(TypedDict):
    """A model on this machine. `revision` is null for a folder; `digest` covers its files."""

    name: str
    revision: str | None
    digest: str
    path: str


def pin_files(name: str, path: Path, files: list[Path], revision: str | None = None) -> Pin:
    digests = []
    for file in sorted(files):
        with file.open("rb") as content:
            digests.append(hashlib.file_digest(content, "sha256").hexdigest())
    return Pin(name=name, revision=revision, digest=digest(digests), path=str(path))


def weight_files(folder: Path) -> list[Path]:
    """The checkpoint's weights: safetensors where it has them, else PyTorch's format."""
    found = (sorted(folder.glob(pattern)) for (pattern,) in _WEIGHTS)
    return next((files for files in found if files), [])


def model_files(folder: Path) -> list[Path]:
    return [file for pattern in _SETTINGS for file in folder.glob(pattern)] + weight_files(folder)


def fetch_model(name: str) -> Pin:
    """Pin a transformers checkpoint: a folder, `owner/model` or `owner/model@revision`."""
    folder, revision = Path(name).expanduser(), None
    if not folder.is_dir():
        for weights in _WEIGHTS:
            folder = snapshot(name, _SETTINGS + weights)
            if weight_files(folder):
                break
        name, revision = name.partition("@")[0], folder.name
    if not (folder / "config.json").is_file() or not weight_files(folder):
        raise InputError(
            f"{name} is not a checkpoint: it needs config.json, and model.safetensors or "
            "pytorch_model.bin"
        )
    return pin_files(name, folder, model_files(folder), revision)


def snapshot(name: str, patterns: list[str]) -> Path:
    """Download part of a hub repository into the Hugging Face cache. No code is fetched."""
    from huggingface_hub import snapshot_download

    repository, _, revision = name.partition("@")
    try:
        return Path(
            snapshot_download(repository, revision=revision or None, allow_patterns=patterns)
        )
    except (OSError, ValueError) as error:
        cause = str(error).strip().splitlines()[0]
        raise InputError(
            f"{name} is not a folder, and cannot be had from huggingface.co: {cause}"
        ) from None


def refetch(pin: Pin) -> Pin:
    """Find on this machine the very hub model that `pin` was taken from."""
    if Path(pin["path"]).name == pin["revision"] and weight_files(Path(pin["path"])):
        return pin
    found = fetch_model(f"{pin['name']}@{pin['revision']}")
    if found["digest"] != pin["digest"]:
        raise InputError(f"{pin['name']} is no longer the model that was trained with.")
    return found


def cache_folder(name: str) -> Path:
    """Where models that are not on the hub are kept, beside those that are."""
    from huggingface_hub import cached_assets_path

    return cached_assets_path("howsaid", name)
