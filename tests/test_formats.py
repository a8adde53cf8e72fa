"""What a release wrote opens in this one. formats/N holds a small study's files in version N."""

import shutil
from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal
from sounds import write_corpus

from howsaid import InputError, load_results, predict
from howsaid.files import read_json, write_json
from howsaid.store import Shelf

VERSIONS = sorted(Path(__file__).with_name("formats").iterdir())


@pytest.fixture(params=VERSIONS, ids=lambda path: path.name)
def saved(request, tmp_path):
    return shutil.copytree(request.param, tmp_path / "saved")


def test_saved_subjects_say_what_they_said(saved, tmp_path):
    table, tables = write_corpus(tmp_path, speakers=4, takes=3), load_results(saved)
    labels = predict(saved / "tasks/t", table, cores=1).sort("file")
    expected = tables["tasks/t/predictions"].filter(system="final").select(labels.columns)
    assert_frame_equal(labels, expected, abs_tol=1e-3)
    expected = tables["models/m/predictions"]
    ratings = expected.join(predict(saved / "models/m", table, cores=1), on="file")
    assert ratings["arousal"].to_list() == pytest.approx(ratings["prediction"].to_list(), abs=1e-3)


def test_stored_rows_are_read_and_not_computed(saved):
    keys = load_results(saved)["tasks/t/predictions"]["audio_key"].unique().to_list()
    (folder,) = saved.glob("store/v*/praat-*")
    shelf = Shelf(saved / "store", "praat", read_json(folder / "identity.json"), pytest.fail)
    assert pl.DataFrame(shelf.read(keys))["f0_mean"].is_between(100, 170).all()


def test_a_later_format_is_refused(saved):
    for path in (saved / "check.json", saved / "tasks/t/model/subject.json"):
        write_json(read_json(path) | {"format": 99}, path)
    with pytest.raises(InputError, match="later howsaid"):
        load_results(saved)
    with pytest.raises(InputError, match="later howsaid"):
        predict(saved / "tasks/t", "any.wav")
