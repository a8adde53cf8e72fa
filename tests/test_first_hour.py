"""From `howsaid init` to a report and `howsaid predict`, with labels that look like code."""

import io
import shutil

import numpy as np
import polars as pl
import pytest
import soundfile
from browser import opened
from polars.testing import assert_frame_equal
from sounds import vowel, write_corpus
from terminal import howsaid

from howsaid import InputError, load_results, predict

CLASSES = ("<script>alert(1)</script>", "=1+1", "$x_1^$")
MODEL = "results/tasks/emotion"


@pytest.fixture(scope="module")
def folder(tmp_path_factory, tiny_encoder):
    folder = tmp_path_factory.mktemp("first") / "my {study} é"
    table = write_corpus(folder / "corpus", classes=CLASSES)
    pl.read_csv(table, infer_schema=False).drop("arousal").write_csv(table)
    shutil.copytree(tiny_encoder, folder / "encoder")
    howsaid("init", folder, table, cwd=folder.parent)
    study = folder / "study.yaml"
    study.write_text(study.read_text().replace("openai/whisper-small", "encoder"))
    assert "No problems found" in howsaid("check", "study.yaml", cwd=folder).stdout
    assert "the final system reaches a UA of" in howsaid("run", cwd=folder).stdout
    return folder


def test_the_contracts_tables(folder):
    results = load_results(folder / "results")
    scores = results["tasks/emotion/scores"].filter(system="final").row(0, named=True)
    assert 0.55 < scores["ua_low"] < scores["ua"] < scores["ua_high"] <= 1
    assert "egemaps+praat/uw" in results["tasks/emotion/scores"]["system"]
    expected = {"system", "file", "fold", "truth", "prediction", "uncertainty", "p_=1+1"}
    assert expected <= set(results["tasks/emotion/predictions"].columns)


def test_predict_gives_one_file_what_it_gets_among_all_and_what_the_study_gave(folder, tmp_path):
    """From a copy of the model alone: it holds all that it needs, and no pickle."""
    model = shutil.copytree(folder / MODEL / "model", tmp_path / "model")
    assert {file.suffix for file in model.rglob("?*.*")} == {".json", ".parquet", ".safetensors"}
    (folder / "encoder").rename(folder / "away")
    everything = predict(model, folder / "corpus/clips.csv", cores=1)
    one = predict(model, folder / "corpus" / everything["file"][17], cores=1)
    (folder / "away").rename(folder / "encoder")
    assert_frame_equal(one.drop("file"), everything[17].drop("file"), abs_tol=1e-4)
    studied = pl.read_parquet(folder / MODEL / "predictions.parquet").filter(system="final")
    assert_frame_equal(everything.sort("file"), studied.select(everything.columns), abs_tol=1e-4)


def test_predict_on_the_command_line_labels_new_audio_and_names_bad_files(folder):
    (folder / "new").mkdir()
    for number in range(3):
        wave = vowel(140, 0.4, swing=0.08 + 0.05 * number, tilt=1.6 - 0.3 * number, seed=500)
        soundfile.write(folder / f"new/{number}.wav", wave, 16000)
    table = pl.read_csv(io.StringIO(howsaid("predict", MODEL, "new", cwd=folder).stdout))
    assert table["prediction"].to_list() == [CLASSES[0], "'=1+1", CLASSES[2]]
    np.testing.assert_allclose(table.select(pl.selectors.starts_with("p_")).sum_horizontal(), 1)
    assert (
        "gone.wav: no such file"
        in howsaid("predict", MODEL, "gone.wav", cwd=folder, status=1).stderr
    )
    with pytest.raises(InputError, match="holds no saved model"):
        predict(folder, folder / "new")


def test_labels_stay_text_in_exports(folder):
    assert (
        "'=1+1"
        in pl.read_csv(folder / "results/tables/tasks/emotion/predictions.csv", infer_schema=False)[
            "truth"
        ]
    )
    assert "$x_1^$" in pl.read_csv(folder / "results/figures/tasks/emotion/confusion.csv")["truth"]


def test_labels_stay_text_in_the_report(folder):
    with opened(folder / "results/report/index.html") as page:
        assert page.locator("script").count() == 0
        assert any(label in page.inner_text("body") for label in CLASSES)


def test_init_never_overwrites_and_a_broken_study_gets_no_traceback(folder, tmp_path):
    assert "exists already" in howsaid("init", ".", cwd=folder, status=1).stderr
    for text, cause in {
        "corpora: [": "line 1",
        "corpora: {c: {pth: x}}": "Did you mean 'path'",
    }.items():
        (tmp_path / "study.yaml").write_text(text)
        done = howsaid("run", cwd=tmp_path, status=1)
        assert cause in done.stdout + done.stderr
