"""The demo, whole: the audit must find the planted answer."""

import polars as pl
import pytest
from browser import opened
from terminal import ROOT, howsaid

from howsaid import load_results


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    store = ROOT / "results/store"  # After `make demo`, this takes a third of the time.
    howsaid("run", *["--config", f"store={store}"] * store.is_dir(), cwd=folder)
    return folder / "results"


def test_valence_survives_resynthesis_and_arousal_does_not(folder):
    table = load_results(folder)["audits/words/resynthesis"].filter(subject="tuned")
    score = {(row["output"], row["condition"]): row["score"] for row in table.to_dicts()}
    assert min(score["arousal", "original"], score["valence", "original"]) >= 0.6
    assert score["valence", "resynthesised"] >= 0.5
    assert max(score["arousal", "resynthesised"], score["valence", "wordless"]) <= 0.2


def test_valence_is_owed_to_words_and_arousal_to_tone(folder):
    results = load_results(folder)
    shares = results["audits/words/reliance"].filter(subject="tuned")
    assert shares.filter(output="valence")["words"].item() >= 0.7
    assert shares.filter(output="arousal")["tone"].item() >= 0.7
    erased = results["audits/words/erasure"].filter(
        subject="tuned", concept="sentiment", output="valence", measure="effect"
    )
    effect = dict(erased.select("method", "value").rows())
    assert effect["leace"] < 0.6 * effect["none"] < effect["random"]


def test_no_test_sentence_or_voice_is_in_training(folder):
    clips = pl.read_parquet(folder / "splits/tuned.parquet")
    for column in ("text", "speaker"):
        assert clips.group_by(column).agg(pl.n_unique("part"))["part"].max() == 1


@pytest.mark.parametrize("width", [1200, 380])
def test_the_report_works_offline_and_its_audio_plays(folder, width):
    with opened(folder / "report/index.html", width) as page:
        assert "In tuned, the output “valence” reads the words" in page.inner_text(".findings")
        assert "synthetic" in page.inner_text(".banner")
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert (
            page.evaluate("[...document.images].filter(image => image.naturalWidth > 0).length")
            >= 12
        )
        page.click("h1")
        play = (
            "async audio => { await audio.play(); await new Promise(r => audio.ontimeupdate = () "
            "=> audio.currentTime > 0 && r()); return audio.duration }"
        )
        assert page.locator("audio").last.evaluate(play) > 0.5
