import pytest

from howsaid.config.data import Corpus
from howsaid.corpora.manifest import read_manifest
from howsaid.errors import InputError

EVALUATION = """% [START_TIME - END_TIME] TURN_NAME EMOTION [V, A, D]

[6.2901 - 8.2357]\tSes05F_impro01_M000\texc\t[2.0000, 5.0000, 3.0000]
C-E2:\tNeutral;\t()
A-E3:\tval 3; act 2; dom  2;\t()
"""
# Files (with any text), of which the first is the one clip, and its labels.
CASES = {
    "ravdess": (
        {
            "x/Actor_02/03-01-06-02-02-01-02.wav": "",
            "Actor_02/03-02-01-01-01-01-02.wav": "",
            "x/Actor_02/._03-01-06-02-02-01-02.wav": "",
        },
        {
            "speaker": "02",
            "gender": "female",
            "emotion": "fearful",
            "text": "Dogs are sitting by the door.",
        },
    ),
    "emodb": (
        {"wav/10a05Ld.wav": "", "lar/10a05Ld.wav": ""},
        {"speaker": "10", "gender": "male", "emotion": "boredom"},
    ),
    "turev": (
        {"Sound Source/Calm/6783_sk_acik.WAV": "", "Copies/Calm/6783_sk_acik.wav": ""},
        {"speaker": "6783", "emotion": "calm"},
    ),
    "polish": ({"m1/m1.s_dom_2.wav": ""}, {"speaker": "m1", "emotion": "fear"}),
    "kbes": ({"Angry/4-1-0-017.wav": ""}, {"emotion": "angry", "gender": "female"}),
    "vivae": (
        {"full_set/S05_pleasure_peak_01.wav": "", "core_set/S05_pleasure_peak_01.wav": ""},
        {"speaker": "S05", "emotion": "pleasure"},
    ),
    "jnv": (
        {"JNV/M2/M2_disgust_03_F.flac": ""},
        {"speaker": "M2", "gender": "male", "emotion": "disgust"},
    ),
    "folders": ({"very sad/day 1/a.mp3": "", "very sad/notes.txt": ""}, {"label": "very sad"}),
    "emns": (
        {
            "cleaned_webm/recorded_audio_x1.webm": "",
            "raw_webm/recorded_audio_x1.webm": "",
            "metadata.csv": "id|utterance|emotion|status|audio_recording\n"
            '1|"No," he said|Excited|Complete|wavs/recorded_audio_x1.webm\n',
        },
        {"emotion": "excited", "text": '"No," he said'},
    ),
    "iemocap": (
        {
            "Session5/sentences/wav/Ses05F_impro01/Ses05F_impro01_M000.wav": "",
            "Session5/dialog/wav/Ses05F_impro01.wav": "",
            "Session5/dialog/EmoEvaluation/Ses05F_impro01.txt": EVALUATION,
            "Session5/dialog/transcriptions/Ses05F_impro01.txt": (
                "Ses05F_impro01_M000 [006.2901-008.2357]: Excuse me.\r\n"
            ),
        },
        {
            "speaker": "5M",
            "session": "5",
            "emotion": "exc",
            "valence": "0.25",
            "arousal": "1.0",
            "text": "Excuse me.",
        },
    ),
    "msp-podcast": (
        {
            "Audios/MSP-PODCAST_0001_0008.wav": "",
            "Labels/labels_concensus.csv": (
                ""
                "FileName,EmoClass,EmoAct,EmoVal,EmoDom,SpkrID,Gender,Split_Set\nMSP-PODCAST_0001_0008.wav,N,7,4,1,Unknown,Male,Test1\n"
            ),
        },
        {"speaker": None, "arousal": 1, "valence": 0.5, "dominance": 0, "split": "Test1"},
    ),
}


def laid_out(folder, files, layout):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return read_manifest(Corpus(path=str(folder), layout=layout)).table


@pytest.mark.parametrize("layout", CASES)
def test_a_layout_finds_its_clips_and_reads_their_labels(tmp_path, layout):
    files, labels = CASES[layout]
    (row,) = laid_out(tmp_path, files, layout).to_dicts()
    assert row["audio_path"] == str(tmp_path / next(iter(files)))
    assert {name: row[name] for name in labels} == labels


def test_a_corpus_that_is_there_twice_or_not_at_all(tmp_path):
    name = "Actor_01/03-01-01-01-01-01-01.wav"
    with pytest.raises(InputError, match="the same clip twice"):
        laid_out(tmp_path, {name: "", f"copy/{name}": ""}, "ravdess")
    with pytest.raises(InputError, match="no audio laid out like"):
        laid_out(tmp_path, {}, "emodb")


def test_the_real_corpora(shared):
    ravdess, emodb = (
        read_manifest(Corpus(path=str(shared / "data" / n), layout=n)).table
        for n in ("ravdess", "emodb")
    )
    assert (
        len(ravdess),
        ravdess["speaker"].n_unique(),
        len(ravdess.filter(emotion="neutral")),
    ) == (1440, 24, 96)
    assert dict(emodb["emotion"].value_counts().rows()) == {
        "anger": 127,
        "happiness": 71,
        "neutral": 79,
        "sadness": 62,
    }
