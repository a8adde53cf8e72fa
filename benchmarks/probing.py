"""The probes on real speech and real ratings: speechocean, EmoDB, a spoken EmoBank, RAVDESS."""

from pathlib import Path

import polars as pl
from common import SMALL_AUDIT, W2V2, Bench, shipped, show

from howsaid.audit.checklist import WORD_EFFECT
from howsaid.speech.synthesis import fetch_voice, speak
from howsaid.spelling import bare_words

EMOBANK_CLIPS = {"train": 400, "dev": 60, "test": 120}
# What two cores can train: the top four blocks, for three epochs.
TUNED = {"train": "transformer", "blocks": 4, "epochs": 3}


def show_audit(title: str, results: Path) -> None:
    folder = results / "audits/words"
    views = {
        "resynthesis": lambda t: t.drop("metric", "interval_over"),
        "checklist": lambda t: t.filter(output="valence").pivot(
            "polarity", index=["subject", "test"], values="mean"
        ),
        "contrasts": lambda t: t.filter(pl.col("flagged") | (pl.col("contrast") == WORD_EFFECT)),
        "reliance": lambda t: t.filter(pl.col("output").is_in(["all classes", "valence"])).select(
            pl.nth(range(12))
        ),
        "layers": lambda t: t.pivot(
            "probe", index=["subject", "feature"], values="r2", aggregate_function="max"
        ),
        "ratios": lambda t: (
            t.group_by("family", "layer").agg(pl.mean("ratio")).sort("family", "layer").tail(26)
        ),
        "negation": lambda t: t,
        "conflict": lambda t: t,
        "follows": lambda t: t.filter(condition="conflict").pivot(
            "member", index="rule", values="share"
        ),
        "erasure": lambda t: t.filter(pl.col("measure") != "effect"),
        "transcripts": lambda t: t.select(word_error_rate=pl.sum("errors") / pl.sum("words")),
    }
    for name, view in views.items():
        if (path := folder / f"{name}.parquet").exists() and len(table := pl.read_parquet(path)):
            show(f"{title}: {name}", view(table))


def pair(corpus: str, targets: list[str], **settings: object) -> dict:
    common = {"encoder": "w2v2", "corpus": corpus, "targets": targets, **settings}
    return {"tuned": common | TUNED, "frozen": common | {"train": "head"}}


def speechocean(bench: Bench) -> None:
    audit = {
        "corpus": "ocean",
        "subjects": ["w2v2"],
        "probes": ["layers"],
        "layers": {"text": "recognised"},
    }
    study = {
        "corpora": {"ocean": {"path": "data/speechocean/manifest.csv"}},
        "features": {"w2v2": W2V2},
    }
    show_audit("speechocean", bench.run("speechocean", study | {"audits": {"words": audit}}))


def emodb(bench: Bench) -> None:
    ranges = {"arousal": [0, 100], "valence": [0, 100]}
    study = {
        "corpora": {
            "emodb": {"path": "data/emodb/ratings.csv", "language": "de", "ranges": ranges}
        },
        "features": {"w2v2": W2V2},
        "models": pair("emodb", ["arousal", "valence"]),
        "audits": {
            "words": SMALL_AUDIT | {"subjects": ["tuned", "frozen"], "probes": ["checklist"]}
        },
    }
    results = bench.run("emodb-ratings", study)
    show(
        "EmoDB ratings",
        pl.concat(pl.read_parquet(p) for p in results.glob("models/*/scores.parquet")),
    )
    show_audit("EmoDB ratings", results)


def emobank(bench: Bench) -> None:
    """Sentences of 4 to 8 words, drawn at random within EmoBank's own split, in two voices."""
    folder, voices = bench.folder("emobank"), SMALL_AUDIT["voices"]
    rated = pl.read_csv(bench.data / "text/emobank.csv")
    plain = pl.col("text").str.contains(r"^([A-Za-z']+,? ){3,7}[A-Za-z']+[.!?]?$")
    rated = rated.filter(plain).unique("text", keep="first", maintain_order=True)
    drawn = pl.concat(rated.filter(split=s).sample(n, seed=0) for s, n in EMOBANK_CLIPS.items())
    table = drawn.with_columns(voice=pl.Series([voices[row % 2] for row in range(len(drawn))]))
    table = table.filter(
        pl.Series([bare_words(text) for text in table["text"]]).is_first_distinct()
    )
    spoken = speak(table, {v: fetch_voice(v) for v in voices}, folder / "audio", bench.place)
    spoken.select("split", "text", file="audio_path", valence="V").write_csv(folder / "clips.csv")
    probes = {
        "probes": ["resynthesis", "checklist", "layers"],
        "resynthesis": {"text": "recognised"},
    }
    study = {
        "corpora": {"emobank": {"path": "clips.csv", "ranges": {"valence": [1, 5]}}},
        "features": {"w2v2": W2V2},
        "models": pair("emobank", ["valence"], split={"column": "split"}),
        "audits": {
            "words": SMALL_AUDIT
            | probes
            | {"corpus": "emobank", "subjects": ["tuned", "frozen"], "layers": {"clips": 300}}
        },
    }
    show_audit("EmoBank", bench.run("emobank", study))


def ravdess(bench: Bench) -> None:
    show_audit("RAVDESS", bench.run("ravdess", shipped("ravdess")))


if __name__ == "__main__":
    bench = Bench.from_arguments(__doc__)
    for part in bench.chosen(speechocean, emodb, emobank, ravdess):
        part(bench)
