import numpy as np
import opensmile
import parselmouth
import pytest
import soundfile
from parselmouth.praat import call
from sounds import clip_set, vowel, write_corpus
from terminal import stored_rows

from howsaid import audio
from howsaid.arrays import ALL
from howsaid.classify.views import NumbersView, Source
from howsaid.features import acoustic, praat, smile
from howsaid.features.extract import Features, settle_precision
from howsaid.nets import arithmetic

PRAAT = {"kind": "praat", "pitch_range": [75.0, 600.0]}


def test_praat_features_equal_praats_own_queries(shared):
    samples = audio.read(shared / "data/emodb/wav/03a01Fa.wav")
    row, sound = praat.describe(samples, 75, 600), parselmouth.Sound(samples.astype(float), 16000)
    pulses = call(sound, "To PointProcess (periodic, cc)", 75, 600)
    assert row["jitter_rap"] == call(pulses, "Get jitter (rap)", 0, 0, 0.0001, 0.02, 1.3)
    formant = call(sound, "To Formant (burg)", 0.0025, 5, 5000, 0.025, 50)
    times = [
        call(pulses, "Get time from index", n + 1)
        for n in range(call(pulses, "Get number of points"))
    ]
    for n in range(1, 5):
        values = [call(formant, "Get value at time", n, time, "Hertz", "Linear") for time in times]
        assert row[f"f{n}_mean"] == pytest.approx(np.nanmean(values), rel=1e-9)
        assert row[f"f{n}_median"] == pytest.approx(np.nanmedian(values), rel=1e-9)


def test_syllables_and_pauses_are_counted():
    syllable, pause = np.pad(vowel(140, 0.22), 700), np.zeros(9000, np.float32)
    wave = np.concatenate([pause, *[syllable] * 3, pause, *[syllable] * 2, pause])
    row = praat.describe(wave + np.random.default_rng(0).normal(0, 1e-4, len(wave)), 75, 600)
    assert (row["syllables"], row["pauses"]) == (5, 1)
    assert row["speech_rate"] == pytest.approx(5 / (len(wave) / 16000))


def test_a_high_voice_has_its_true_pitch():
    assert praat.describe(vowel(450), 75, 600)["f0_mean"] == pytest.approx(450, rel=0.01)
    assert acoustic.make()([vowel(220, 1.0)])[0]["mean_pitch"] == pytest.approx(220, rel=0.05)


def test_a_long_clip_is_windowed(monkeypatch):
    monkeypatch.setattr(praat, "WINDOW_SECONDS", 1)
    row = praat.describe(np.concatenate([vowel(100, 1), np.zeros(16000), vowel(200, 1)]), 75, 600)
    assert (row["duration"], row["f0_mean"]) == pytest.approx((3, 150), rel=0.01)


def test_egemaps_equals_opensmile_and_survives_full_scale():
    wave = vowel(seconds=1, swing=0.1, seed=1)
    reference = opensmile.Smile(opensmile.FeatureSet.eGeMAPSv02)
    row, loud = smile.make()([wave, wave * 20])
    np.testing.assert_array_equal(list(row.values()), reference.process_signal(wave, 16000).iloc[0])
    assert loud["HNRdBACF_sma3nz_amean"] == pytest.approx(row["HNRdBACF_sma3nz_amean"], rel=0.02)


@pytest.mark.parametrize(
    ("spec", "pitch", "width"),
    [(PRAAT, "f0_mean", 39), ({"kind": "opensmile"}, "F0semitoneFrom27.5Hz_sma3nz_amean", 88)],
)
def test_undefined_features_are_null_then_imputed_from_training(
    tmp_path, place, spec, pitch, width
):
    table = write_corpus(tmp_path, speakers=2, takes=2)
    odd = {
        "silent": np.zeros(8000),
        "flat": np.full(8000, 0.2),
        "noise": np.random.default_rng(0).normal(0, 0.1, 1700),
    }
    for name, wave in odd.items():
        soundfile.write(tmp_path / f"{name}.wav", wave, 16000)
        table.write_text(table.read_text() + f"{name}.wav,01,calm,0\n")
    clips = clip_set(table, place)
    features, usual = (
        Features(spec, clips, place),
        clips["file"].str.starts_with("audio").to_numpy(),
    )
    assert features.table()[pitch].is_not_null().to_list() == usual.tolist()
    x, column = features.block(ALL), features.columns().index(pitch)
    view, _ = NumbersView.fit(Source(spec["kind"], features.columns(), lambda _: x[usual]))
    seen = view(features.block)
    assert seen.shape[1] == width
    assert np.isfinite(seen).all()
    np.testing.assert_allclose(seen[~usual, column], np.median(seen[usual, column]), atol=1e-4)


def test_other_settings_never_get_the_old_rows(tmp_path, place):
    soundfile.write(tmp_path / "high.wav", vowel(450), 16000)
    (tmp_path / "clips.csv").write_text("file\nhigh.wav\n")
    clips = clip_set(tmp_path / "clips.csv", place)
    wide, narrow = (
        Features(s, clips, place).table() for s in (PRAAT, PRAAT | {"pitch_range": [75, 300]})
    )
    assert (wide["f0_mean"][0], narrow["f0_mean"][0]) == pytest.approx((450, 225), rel=0.01)


def test_the_first_node_decides_what_fast_means(tmp_path, monkeypatch):
    for hardware in ("bfloat16", "float32"):
        monkeypatch.setattr(arithmetic, "fast_precision", lambda hardware=hardware: hardware)
        assert settle_precision({"precision": "fast"}, tmp_path) == {"precision": "bfloat16"}
    assert settle_precision({"precision": "exact"}, tmp_path) == {"precision": "float32"}


def test_two_files_with_the_same_audio_are_both_kept_and_computed_once(tmp_path, place):
    for name, f0 in {"a.wav": 120, "b.wav": 200, "copy.wav": 120}.items():
        soundfile.write(tmp_path / name, vowel(f0), 16000)
    (tmp_path / "clips.csv").write_text("file\na.wav\nb.wav\ncopy.wav\n")
    pitches = Features(PRAAT, clip_set(tmp_path / "clips.csv", place).sort("file"), place).table()
    assert pitches["f0_mean"].to_list() == pytest.approx([120, 200, 120], rel=0.01)
    assert stored_rows(place.store)["praat"] == 2
