import numpy as np
import parselmouth
import polars as pl
import pytest

from howsaid.clips import clips_of
from howsaid.hub import fetch_model
from howsaid.speech.prosody import Tone, with_tone
from howsaid.speech.synthesis import fetch_voice, speak
from howsaid.speech.transcripts import recognise, transcribe
from howsaid.speech.wordless import wordless_set
from howsaid.store import Workplace

VOICE, TEXT = "en_US-ljspeech-medium", "We were all alone in the morning."
RECOGNISER = "facebook/wav2vec2-base-960h"


def spoken(folder, texts, **tone):
    table = pl.DataFrame({"text": texts, "file": texts, "voice": VOICE, **tone})
    return speak(table, {VOICE: fetch_voice(VOICE)}, folder, Workplace(folder / "store", 1))


@pytest.fixture(scope="module")
def sentence(tmp_path_factory):
    return spoken(tmp_path_factory.mktemp("speech"), [TEXT])


def contours(samples):
    sound = parselmouth.Sound(samples.astype(float), 16000)
    pitch = sound.to_pitch(0.01, 60, 600).selected_array["frequency"]
    return 12 * np.log2(np.where(pitch > 0, pitch, np.nan)), sound.to_intensity().values[0]


def test_a_sentence_spoken_twice_is_the_same_audio(tmp_path):
    first, second = (
        spoken(tmp_path / n, texts, rate=1.1)
        for n, texts in (("a", [TEXT, ""]), ("b", ["Also this.", TEXT]))
    )
    assert first["audio_key"][0] == second["audio_key"][1]
    assert not clips_of(first)[1].samples().any()


def test_each_cue_does_what_it_says(sentence):
    samples = clips_of(sentence)[0].samples()

    def measured(**tone):
        changed = with_tone(samples, Tone(**tone))
        low, median, high = np.nanquantile(contours(changed)[0], [0.25, 0.5, 0.75])
        return np.array(
            [median, np.log2(high - low), np.log2(len(changed)), 20 * np.log10(changed.std())]
        )

    assert measured(pitch=3) - measured(pitch=-3) == pytest.approx([6, 0, 0, 0], abs=0.3)
    assert measured(range=1.4) - measured(range=0.7) == pytest.approx([0, 1, 0, 0], abs=0.3)
    assert measured(rate=0.8) - measured(rate=1.6) == pytest.approx([0, 0, 1, 0], abs=0.3)
    assert measured(effort=2) - measured(effort=-2) == pytest.approx([0, 0, 0, 8], abs=0.3)


def test_wordless_speech_loses_the_words_and_keeps_the_contours(sentence, tmp_path, place):
    hummed = wordless_set(sentence, tmp_path, place)
    table = pl.concat([sentence, hummed]).with_columns(recognise=True)
    counts = transcribe(table, fetch_model(RECOGNISER), "fast", place)
    assert counts["errors"][0] == 0
    assert counts["errors"][1] >= counts["words"][1] - 1
    for before, after in zip(*(contours(clip.samples()) for clip in clips_of(table)), strict=True):
        both = np.isfinite(before + after)
        assert np.corrcoef(before[both], after[both])[0, 1] > 0.9


def test_whisper_is_a_second_recogniser(sentence, place):
    assert recognise(sentence, fetch_model("openai/whisper-tiny"), "fast", place)[0] == TEXT
