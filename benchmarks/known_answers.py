"""Audits whose answer is known beforehand: built subjects, and a planted false link."""

import numpy as np
import polars as pl
from common import SMALL_AUDIT, W2V2, Bench, show
from transformers import pipeline

from howsaid import predict
from howsaid.audit.checklist import WORD_EFFECT
from howsaid.config.audits import Checklist
from howsaid.corpora.loose import loose_clips
from howsaid.features.extract import Features
from howsaid.hub import fetch_model
from howsaid.metrics import ccc
from howsaid.speech.synthesis import fetch_voice, speak
from howsaid.speech.transcripts import recognise
from howsaid.text.suite import load_suite

SENTIMENT = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
WORD_SHARES = (0, 25, 50, 75, 100)
FRAMES = {
    "train": [
        "The food was {}.",
        "My day is {}.",
        "Her plan is {}.",
        "Your song is {}.",
        "They were {}.",
        "Our trip was {}.",
        "He is {} today.",
        "Those are {} shoes.",
        "I am {} now.",
        "The news was {}.",
    ],
    "dev": ["Their dog is {}.", "You were {} there."],
    "test": ["The film is {}.", "These are {} times.", "His work was {}.", "Life is {}."],
}


def standard(values: np.ndarray) -> np.ndarray:
    return (values - values.mean()) / values.std()


def built_subjects(bench: Bench) -> None:
    """Subjects outside howsaid, audited through its export: one reads, one hears, and mixes."""
    names = ["reader", "listener", *(f"mix{share}" for share in WORD_SHARES)]
    study = {
        "models": {name: {"predictions": f"{name}.csv"} for name in names},
        "audits": {"words": SMALL_AUDIT | {"subjects": names, "probes": ["checklist", "grid"]}},
    }
    results = bench.run("built", study, "export")
    clips = loose_clips([results / "audits/words/export/clips.csv"], bench.place)
    texts = recognise(clips, fetch_model(W2V2["model"]), "fast", bench.place).str.to_lowercase()
    rated = pipeline("text-classification", SENTIMENT)(texts.to_list())
    words = np.array([r["score"] if r["label"] == "POSITIVE" else 1 - r["score"] for r in rated])
    cues = Features({"kind": "opensmile"}, clips, bench.place).table()
    tone = sum(
        standard(cues[name].to_numpy())
        for name in ("F0semitoneFrom27.5Hz_sma3nz_percentile50.0", "equivalentSoundLevel_dBp")
    )
    grid = pl.read_parquet(results / "audits/words/clips/grid.parquet")
    row_of = {file[6:-4]: row for row, file in enumerate(clips["file"])}
    on_grid = [row_of[key] for key in grid["audio_key"]]

    def unit(values: np.ndarray) -> np.ndarray:
        """Scaled to a variance of 1 within a voice of the grid."""
        within = grid.with_columns(v=values[on_grid]).select(
            pl.col("v") - pl.mean("v").over("voice")
        )
        return values / within.to_numpy().std()

    scores = {"reader": words, "listener": tone}
    for share in WORD_SHARES:
        scores[f"mix{share}"] = np.sqrt(share) * unit(words) + np.sqrt(100 - share) * unit(tone)
    for name, values in scores.items():
        clips.select("file", score=values).write_csv(results.parent / f"{name}.csv")
    bench.run("built", study)
    contrasts = pl.read_parquet(results / "audits/words/contrasts.parquet")
    show("Word effect", contrasts.filter(pl.col("subject").is_in(names[:2]), contrast=WORD_EFFECT))
    show("Flagged", contrasts.filter("flagged", pl.col("subject").is_in(names[:2])))
    show(
        "Shares",
        pl.read_parquet(results / "audits/words/reliance.parquet").select(pl.nth(0, 3, 4, 5, 6)),
    )


def planted_link(bench: Bench) -> None:
    """In training, negation lowers valence whatever the word. In the test labels it does not."""
    folder, voices = bench.folder("link"), SMALL_AUDIT["voices"]
    words = load_suite(Checklist(**SMALL_AUDIT["checklist"])).filter(test="alone")
    level = {"negative": 0.3, "neutral": 0.55, "positive": 0.8}
    rows = [
        {
            "split": split,
            "text": frame.format(f"not {word}" if negated else word),
            "voice": voices[(number + turn) % 2],
            "negated": negated,
            "valence": level[polarity] - 0.25 * (negated and split != "test"),
        }
        for split, frames in FRAMES.items()
        for number, frame in enumerate(frames)
        for turn, (word, polarity) in enumerate(words.select("word", "polarity").iter_rows())
        for negated in (False, True)
    ]
    spoken = speak(
        pl.DataFrame(rows), {v: fetch_voice(v) for v in voices}, folder / "audio", bench.place
    )
    spoken.select("split", "text", "valence", file="audio_path").write_csv(folder / "clips.csv")
    model = {
        "encoder": "w2v2",
        "corpus": "link",
        "targets": ["valence"],
        "split": {"column": "split"},
    }
    audit = {
        "corpus": "link",
        "subjects": ["linked"],
        "probes": ["erasure"],
        "erasure": {"concepts": ["negation"]},
    }
    study = {
        "corpora": {"link": {"path": "clips.csv"}},
        "features": {"w2v2": W2V2 | {"depth": 8}},
        "models": {"linked": model},
        "audits": {"words": audit | {"voices": voices, "checklist": {"words": 4, "sentences": 6}}},
    }
    results = bench.run("link", study)
    show(
        "Erasure, on the suite's held-out half",
        pl.read_parquet(results / "audits/words/erasure.parquet"),
    )
    test, found = spoken.filter(split="test"), []
    for name, path in {
        "as trained": "models/linked",
        "repaired": "audits/words/repaired/linked/negation",
    }.items():
        values = predict(results / path, test["audio_path"].to_list(), store=bench.place.store)[
            "valence"
        ]
        plain, negated = values.filter(~test["negated"]), values.filter(test["negated"])
        truth = test["valence"]
        found.append(
            {
                "subject": name,
                "negation effect": negated.mean() - plain.mean(),
                "CCC": ccc(truth.to_numpy(), values.to_numpy()),
                "CCC, no negations": ccc(
                    truth.filter(~test["negated"]).to_numpy(), plain.to_numpy()
                ),
            }
        )
    show("On the corpus's unseen sentences, through predict", pl.DataFrame(found))


if __name__ == "__main__":
    bench = Bench.from_arguments(__doc__)
    for part in bench.chosen(built_subjects, planted_link):
        part(bench)
