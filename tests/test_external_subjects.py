"""Auditing a model that howsaid cannot load, on a user's own grid, with a bound for CI."""

import polars as pl
import pytest
import soundfile
from sounds import write_corpus
from terminal import howsaid, write_study

from howsaid.errors import InputError
from howsaid.subjects.external import read_back


def test_export_read_back_and_a_broken_bound(tmp_path):
    table = write_corpus(tmp_path, speakers=2, takes=4)
    clips = pl.read_csv(table, infer_schema=False).with_columns(
        tone_label=pl.Series(["calm", "lively"] * 8)
    )
    clips.write_csv(table)
    for file, words in clips.select("file", "emotion").iter_rows():  # The words set the length.
        wave = soundfile.read(tmp_path / file)[0]
        soundfile.write(tmp_path / file, wave[: 4000 if words == "calm" else 5000], 16000)
    audit = {
        "subjects": "theirs",
        "probes": "grid",
        "grid": {"corpus": "own", "text_label": "emotion"},
    }
    bound = {"subject": "theirs", "output": "score", "max_words": 0.5}
    write_study(
        tmp_path,
        {
            "corpora": {"own": {"path": "clips.csv"}},
            "models": {"theirs": {"predictions": "theirs.csv"}},
            "audits": {"a": audit | {"bounds": [bound]}},
        },
    )
    howsaid("run", "export", cwd=tmp_path)
    export = tmp_path / "results/audits/a/export"
    listed = pl.read_csv(export / "clips.csv").reverse()
    lengths = [soundfile.info(export / file).duration for file in listed["file"]]
    listed.with_columns(score=pl.Series(lengths)).write_csv(tmp_path / "theirs.csv")
    assert (
        "owes 100.0% to words; the bound is at most 50.0%"
        in howsaid("run", cwd=tmp_path, status=1).stderr
    )
    assert "reads the words" in (tmp_path / "results/report/index.html").read_text()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("file,v\na.wav,1\n", r"lacks 1 exported clips \(b.wav\)"),
        ("file,v\na.wav,1\nb.wav,\n", "row 3: a value is missing"),
        ("file,v\na.wav,1\nb.wav,1\nx/a.wav,2\n", "listed twice"),
        ("file,p_x,p_y\na.wav,3,-1\nb.wav,1,0\n", "row 2: these are not probabilities"),
    ],
)
def test_a_returned_table_is_checked(tmp_path, text, cause):
    (tmp_path / "t.csv").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_back(tmp_path / "t.csv", {"grid": pl.DataFrame({"audio_key": ["a", "b"]})})
