"""spaCy and stanza behind one interface: texts in, sentences of tokens out."""

import asyncio
from collections.abc import Iterator
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

import polars as pl
from filelock import FileLock

from howsaid.errors import InputError
from howsaid.fingerprint import digest, source_digest
from howsaid.hub import Pin, cache_folder, pin_files
from howsaid.spelling import as_sentence
from howsaid.store import Row, Shelf, Workplace
from howsaid.text.linguistic import Token, linguistic_features

_SPACY_MODEL = "spacy-model-en_core_web_sm ==3.8.0"
_STANZA_STEPS = "tokenize,pos,lemma,depparse"

Parses = Iterator[list[list[Token]]]


def fetch_parser(parser: str) -> Pin:
    """Pin `spacy` or `stanza`: its English model, or the one in the folder after a colon."""
    engine, _, own = parser.partition(":")
    if not find_spec(engine):
        raise InputError(f"That parser needs the extra: pip install '.[{engine}]'")
    folder = (
        Path(own).expanduser() if own else _fetch_spacy() if engine == "spacy" else _fetch_stanza()
    )
    if not folder.is_dir():
        raise InputError(f"{folder}: no such folder, for the parser")
    return pin_files(parser, folder, [file for file in folder.rglob("*") if file.is_file()])


def describe_texts(texts: list[str], parser: Pin, place: Workplace) -> pl.DataFrame:
    """The twelve features of each text."""
    engine = parser["name"].partition(":")[0]
    keys = [digest(as_sentence(text)) for text in texts]
    text_of = dict(zip(keys, map(as_sentence, texts), strict=True))

    def compute(missing: list[str]) -> Iterator[tuple[str, Row]]:
        parses = parse([text_of[key] for key in missing], parser)
        return zip(missing, map(linguistic_features, parses), strict=True)

    identity = {
        "source": source_digest(__name__),
        engine: version(engine),
        "model": parser["digest"],
    }
    table = pl.DataFrame(Shelf(place.store, "linguistic", identity, compute).read(keys))
    return table.drop("key").cast(pl.Float64)


def parse(texts: list[str], parser: Pin) -> Parses:
    return (_spacy if parser["name"].startswith("spacy") else _stanza)(texts, parser["path"])


def _spacy(texts: list[str], folder: str) -> Parses:
    import spacy

    for document in spacy.load(folder, exclude=["ner", "lemmatizer"]).pipe(texts):
        yield [
            [Token(t.text, t.pos_, t.dep_, None if t.head == t else t.head.i - s.start) for t in s]
            for s in document.sents
        ]


def _stanza(texts: list[str], folder: str) -> Parses:
    import stanza

    pipeline = stanza.Pipeline(
        "en", dir=folder, processors=_STANZA_STEPS, download_method=None, verbose=False
    )
    for document in pipeline.stream(texts):
        yield [
            [Token(w.text, w.upos, w.deprel, w.head - 1 if w.head else None) for w in s.words]
            for s in document.sentences
        ]


def _fetch_spacy() -> Path:
    """spaCy's English model is not on the Python index; conda-forge has it, with a checksum."""
    from rattler import Client, Gateway
    from rattler.package_streaming import download_and_extract

    async def download(into: Path) -> None:
        found = await Gateway().query(["conda-forge"], ["noarch"], [_SPACY_MODEL], recursive=False)
        record = max((r for records in found for r in records), key=lambda r: r.build_number)
        await download_and_extract(Client(), str(record.url), into, record.sha256)

    folder = cache_folder("spacy") / "3.8.0"
    with FileLock(folder.with_name("lock")):
        if not folder.exists():
            try:
                asyncio.run(download(folder.with_name("partial")))
            except Exception as error:  # rattler's errors share no base class.
                raise InputError(
                    f"spaCy's English model cannot be had from conda-forge ({error}). "
                    "Set parser: spacy:FOLDER to a copy of en_core_web_sm."
                ) from None
            folder.with_name("partial").rename(folder)
    return next(folder.rglob("config.cfg")).parent


def _fetch_stanza() -> Path:
    import stanza

    folder = cache_folder("stanza")
    try:
        stanza.download("en", model_dir=str(folder), processors=_STANZA_STEPS, verbose=False)
    except OSError as error:
        raise InputError(f"stanza's English model cannot be had: {error}") from None
    return folder
