"""Downloading the corpora that have an open, direct download.

Zenodo publishes a checksum with each record, and we hold what arrives to that. The other hosts
publish none: there the archive's own checksums must hold. Either way the result must read as the
corpus before it is moved into place.
"""

import json
import lzma
import shutil
import tarfile
import zipfile
import zlib
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import NamedTuple
from urllib.request import urlopen

import pooch

from howsaid.config.data import Corpus, Layout
from howsaid.corpora.manifest import read_manifest
from howsaid.errors import InputError

_MOST_BYTES = 50 << 30
_ZENODO = "https://zenodo.org/api/records"


class Source(NamedTuple):
    layout: Layout
    licence: str
    address: str  # A Zenodo record, or the folder that holds the files.
    files: tuple[str, ...]
    record: bool = True


SOURCES = {
    "ravdess": Source(
        "ravdess", "CC BY-NC-SA 4.0", f"{_ZENODO}/1188976", ("Audio_Speech_Actors_01-24.zip",)
    ),
    "emodb": Source("emodb", "CC BY 4.0", f"{_ZENODO}/7447302", ("emodb.zip",)),
    "vivae": Source("vivae", "CC BY-NC 4.0", f"{_ZENODO}/4066235", ("VIVAE.zip",)),
    "emns": Source(
        "emns",
        "Apache-2.0",
        "https://www.openslr.org/resources/136",
        ("raw_webm.tar.xz", "metadata.csv"),
        record=False,
    ),
    "jnv": Source(
        "jnv",
        "CC BY-SA 4.0",
        "https://ss-takashi.sakura.ne.jp/corpus/jnv",
        ("jnv_corpus_ver2.zip",),
        record=False,
    ),
}


def fetch(source: Source, folder: Path) -> int:
    """Download and unpack into `folder`, which must not exist yet. Returns the count of clips."""
    if folder.exists():
        raise InputError(f"{folder} exists already, and nothing is ever overwritten.")
    folder.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".fetch-", dir=folder.parent) as scratch:
        unpacked = Path(scratch, "corpus")
        unpacked.mkdir()
        try:
            for name, (url, checksum) in _offered(source).items():
                download = pooch.HTTPDownloader(progressbar=True, timeout=60)
                _unpack(
                    Path(pooch.retrieve(url, checksum, name, scratch, downloader=download)),
                    unpacked,
                )
        except (
            OSError,
            ValueError,
            EOFError,
            tarfile.TarError,
            zipfile.BadZipFile,
            lzma.LZMAError,
            zlib.error,
        ) as error:
            raise InputError(f"What {source.address} gave cannot be used: {error}") from None
        clips = len(read_manifest(Corpus(path=str(unpacked), layout=source.layout)).table)
        unpacked.rename(folder)
    return clips


def _offered(source: Source) -> dict[str, tuple[str, str | None]]:
    if not source.record:
        return {name: (f"{source.address}/{name}", None) for name in source.files}
    with urlopen(source.address, timeout=60) as response:
        listed = {file["key"]: file for file in json.load(response)["files"]}
    if missing := set(source.files) - set(listed):
        raise ValueError(f"the record no longer lists {', '.join(missing)}")
    return {
        name: (listed[name]["links"]["self"], listed[name]["checksum"]) for name in source.files
    }


def _unpack(file: Path, into: Path) -> None:
    if file.suffix == ".zip":
        with zipfile.ZipFile(file) as archive:
            _require_safe({entry.filename: entry.file_size for entry in archive.infolist()})
            archive.extractall(into)
    elif ".tar" in file.suffixes:
        with tarfile.open(file) as tar:
            _require_safe({entry.name: entry.size for entry in tar})
            tar.extractall(into, filter="data")
    else:
        shutil.move(file, into)


def _require_safe(sizes: dict[str, int]) -> None:
    for name in map(PurePosixPath, sizes):
        if name.is_absolute() or ".." in name.parts:
            raise ValueError(f"the archive would write outside its folder ({name})")
    if sum(sizes.values()) > _MOST_BYTES:
        raise ValueError(f"the archive would unpack to more than {_MOST_BYTES >> 30} GB")
