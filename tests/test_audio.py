import av
import numpy as np
import pytest
import soundfile
from sounds import clip_set, vowel

from howsaid import audio
from howsaid.clips import clips_of
from howsaid.errors import InputError
from howsaid.features import praat

CLEAN = vowel(150, 1.0, swing=0.1)


@pytest.mark.parametrize("rate", [8000, 16000, 44100, 48000])
@pytest.mark.parametrize(
    ("subtype", "channels"),
    [("PCM_16", 1), ("PCM_24", 2), ("PCM_32", 6), ("FLOAT", 10), ("PCM_U8", 1)],
)
def test_any_rate_depth_and_channel_count_gives_the_clean_clip(tmp_path, rate, subtype, channels):
    file = tmp_path / "clip.wav"
    soundfile.write(
        file, np.tile(vowel(150, 1.0, swing=0.1, rate=rate)[:, None], channels), rate, subtype
    )
    before, samples = file.read_bytes(), audio.read(file)
    np.testing.assert_allclose(samples, CLEAN, atol=0.012)
    assert file.read_bytes() == before
    if channels == 2:
        found, clean = (praat.describe(wave, 75, 600) for wave in (samples, CLEAN))
        for name in ("f0_mean", "f0_sd", "jitter_local"):
            assert found[name] == pytest.approx(clean[name], rel=0.02)


@pytest.mark.parametrize(
    ("suffix", "codec"),
    [
        ("flac", "flac"),
        ("mp3", "libmp3lame"),
        ("opus", "libopus"),
        ("webm", "libopus"),
        ("m4a", "aac"),
        ("ogg", None),
    ],
)
def test_each_format_under_an_awkward_name(tmp_path, suffix, codec):
    file, wave = (
        tmp_path / f'it\'s {{é}} "a" [1]%d:x.{suffix}',
        vowel(150, 1.0, swing=0.1, rate=48000),
    )
    if codec is None:
        soundfile.write(file, wave, 48000)
    else:
        with av.open(tmp_path / f"plain.{suffix}", "w") as media:
            stream = media.add_stream(codec, rate=48000, layout="mono")
            frame = av.AudioFrame.from_ndarray(wave[None], "flt", "mono")
            frame.sample_rate, frame.pts = 48000, 0
            media.mux([*stream.encode(frame), *stream.encode(None)])
        (tmp_path / f"plain.{suffix}").rename(file)
    samples = audio.read(file)
    assert len(samples) == pytest.approx(16000, abs=400)
    assert np.corrcoef(samples[:15000], CLEAN[:15000])[0, 1] > 0.95


def test_a_tag_in_a_windows_encoding_does_no_harm(tmp_path):
    with soundfile.SoundFile(file := tmp_path / "tagged.wav", "w", 16000, 1, "FLOAT") as sound:
        sound.title = "cafX"
        sound.write(CLEAN)
    file.write_bytes(file.read_bytes().replace(b"cafX", "café".encode("cp1252")))
    np.testing.assert_array_equal(audio.read(file), CLEAN)


def test_the_key_follows_the_sound_not_the_file(tmp_path):
    whole = (CLEAN * 32767).astype(np.int16)
    for name, samples in {"a.wav": whole, "b.flac": whole, "part.wav": whole[4000:12000]}.items():
        soundfile.write(tmp_path / name, samples, 16000)
    key = lambda name, *segment: audio.content_key(audio.read(tmp_path / name, *segment))  # noqa: E731
    assert key("a.wav") == key("b.flac") != key("part.wav") == key("a.wav", 0.25, 0.75)


def test_what_is_not_audio_is_refused_by_cause(tmp_path, monkeypatch):
    soundfile.write(tmp_path / "good.flac", vowel(seconds=3, seed=1), 16000)
    soundfile.write(tmp_path / "nan.wav", np.full(8000, np.nan), 16000, "FLOAT")
    (tmp_path / "cut.flac").write_bytes((tmp_path / "good.flac").read_bytes()[:20000])
    (tmp_path / "list.wav").write_text("ffconcat version 1.0\nfile good.flac\n")
    (tmp_path / "empty.wav").touch()
    for name in ("nan.wav", "cut.flac", "list.wav", "empty.wav"):
        with pytest.raises(InputError, match="cannot be read as audio"):
            audio.read(tmp_path / name)
    monkeypatch.setattr(audio, "LONGEST_RECORDING_SECONDS", 2)
    with pytest.raises(InputError, match="longer than the limit"):
        audio.read(tmp_path / "good.flac")


def test_audio_replaced_during_a_run_is_not_stored_under_the_old_key(tmp_path, place):
    soundfile.write(tmp_path / "a.wav", CLEAN, 16000)
    (tmp_path / "clips.csv").write_text("file\na.wav\n")
    (clip,) = clips_of(clip_set(tmp_path / "clips.csv", place))
    soundfile.write(tmp_path / "a.wav", vowel(200, 1.1), 16000)
    with pytest.raises(InputError, match="changed during the run"):
        clip.samples()
