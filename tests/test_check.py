import polars as pl
import pytest
import soundfile
from sounds import vowel, write_corpus

from howsaid.check import check_study, describe
from howsaid.config.load import parse_study
from howsaid.corpora import prepare
from howsaid.errors import InputError


def study_of(table, task=None, **settings):
    return parse_study(
        {
            "corpora": {"c": {"path": str(table)}},
            "features": {"os": {"kind": "opensmile"}},
            "tasks": {"t": {"corpus": "c", "target": "emotion", "features": "os"} | (task or {})},
            **settings,
        }
    )


@pytest.fixture
def table(tmp_path):
    return write_corpus(tmp_path, speakers=4, takes=2)


def add_bad_rows(table):
    soundfile.write(table.with_name("short.wav"), vowel(seconds=0.01), 16000)
    table.with_name("text.wav").write_text("not audio")
    files = ["gone.wav", "short.wav", "text.wav", "", "C:\\data\\a.wav"]
    table.write_text(table.read_text() + "".join(f"{file},01,calm,0\n" for file in files))


def test_every_problem_is_listed_at_once_by_file_and_row(table, place):
    add_bad_rows(table)
    with pytest.raises(InputError) as failure:
        check_study(study_of(table, {"target": "emoton"}), place)
    causes = [
        "row 18: gone.wav: no such file",
        "row 19: short.wav: too short",
        "row 20: text.wav: cannot be read as audio",
        "row 21: names no file",
        "row 22: C:/data/a.wav: is on a Windows drive",
        "no column 'emoton'. Did you mean 'emotion'",
    ]
    assert all(
        cause in problem for cause, problem in zip(causes, failure.value.problems, strict=True)
    )


def test_skipped_and_unlabelled_clips_are_counted(table, place):
    table.write_text(table.read_text().replace(",calm,", ",,", 1))
    add_bad_rows(table)
    summary = check_study(study_of(table, {"split": {"test": ["04"]}}, on_bad_clip="skip"), place)
    assert len(summary["skipped"]) == 5
    assert [(s["side"], s["clips"], s["speakers"]) for s in summary["sides"]] == [
        ("corpus", 16, 4),
        ("train", 11, 3),
        ("test", 4, 1),
    ]
    assert "1 of 16 clips have no label" in describe(summary)


def test_a_test_class_that_training_lacks(table, place):
    rare = pl.when(pl.col("speaker") == "04").then(pl.lit("rare")).otherwise("emotion")
    pl.read_csv(table, infer_schema=False).with_columns(emotion=rare).write_csv(table)
    with pytest.raises(InputError, match="trains on 0 clips of class 'rare'"):
        check_study(study_of(table), place)


def test_too_many_classes_are_refused(table, place, monkeypatch):
    monkeypatch.setattr(prepare, "MOST_CLASSES", 10)
    with pytest.raises(InputError, match="2 to 10 classes"):
        check_study(study_of(table, {"target": "arousal"}), place)


def test_a_segment_past_the_end(tmp_path, place):
    soundfile.write(tmp_path / "a.wav", vowel(seconds=1), 16000)
    (tmp_path / "t.csv").write_text("file,start,end\na.wav,0,1.02\na.wav,200,900\na.wav,0.5,0.2\n")
    with pytest.raises(InputError, match=r"(?s)2 problems.*row 3.*in seconds.*row 4.*is empty"):
        check_study(parse_study({"corpora": {"c": {"path": str(tmp_path / "t.csv")}}}), place)
