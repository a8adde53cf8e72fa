"""The probing paper's study as shipped, and whole on tiny stand-ins for its models."""

import re
from zipfile import ZipFile

import numpy as np
import polars as pl
import pytest
import soundfile
from checkpoints import save_audeering, save_encoder, save_recogniser
from sounds import vowel
from terminal import ROOT, howsaid, write_study

from howsaid import load_results
from howsaid.config.load import read_yaml
from howsaid.speech.synthesis import fetch_voice, speak
from howsaid.store import Workplace
from howsaid.text.parsers import describe_texts, fetch_parser

pytestmark = pytest.mark.filterwarnings("ignore")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("paper")
    for stub in ("taggers/averaged_perceptron_tagger_eng.zip", "corpora/cmudict.zip"):
        (folder / "nltk" / stub).parent.mkdir(parents=True)
        ZipFile(folder / "nltk" / stub, "w").close()  # Or importing ESPnet would download them.
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("NLTK_DATA", str(folder / "nltk"))
        yield folder


@pytest.fixture(scope="module")
def voice(folder):
    pytest.importorskip("espnet2")
    from stand_ins import espnet_voice

    return f"espnet:{espnet_voice(folder / 'espnet')}"


@pytest.fixture(scope="module")
def parser(folder):
    pytest.importorskip("stanza")
    from stand_ins import stanza_parser

    return f"stanza:{stanza_parser(folder / 'stanza')}"


@pytest.mark.parametrize("study", sorted(ROOT.glob("studies/*.yaml")), ids=lambda path: path.stem)
def test_a_shipped_study_dry_runs(study, tmp_path):
    done = howsaid("run", "--configfile", study, "--dry-run", cwd=tmp_path)
    assert "write_report" in done.stdout
    assert "demo_corpus" not in done.stdout


def test_espnet_speaks_repeatably(voice, tmp_path):
    pins = {voice: fetch_voice(voice)}
    first, second = (
        speak(
            pl.DataFrame({"text": texts, "voice": voice}),
            pins,
            tmp_path,
            Workplace(tmp_path / name, 1),
        )
        for name, texts in (("a", ["so it goes"]), ("b", ["and then", "so it goes"]))
    )
    assert first["audio_key"][0] == second["audio_key"][1] != second["audio_key"][0]


def test_stanza_gives_the_same_features(parser, place):
    found = describe_texts(["WE LIKE RED BOATS"], fetch_parser(parser), place).row(0, named=True)
    expected = {
        "unique_words": 4,
        "adjectives": 1,
        "nouns": 1,
        "subjects": 1,
        "direct_objects": 1,
        "tree_depth": 3,
    }
    assert {name: found[name] for name in expected} == expected


def write_msp_podcast(folder):
    (folder / "Audios").mkdir(parents=True)
    (folder / "Labels").mkdir()
    rng, rows = np.random.default_rng(0), []
    for n in range(96):
        level, name = rng.random(), f"MSP-PODCAST_{n:04}.wav"
        soundfile.write(
            folder / "Audios" / name,
            vowel(100 + 150 * level, rng.uniform(0.2, 0.5), seed=n + 1),
            16000,
        )
        split = ["Train", "Train", "Train", "Train", "Validation", "Test1", "Test1", "Test2"][n % 8]
        rows.append((name, "N", 1 + 6 * level, *rng.uniform(1, 7, 2), n % 8, "Male", split))
    columns = [
        "FileName",
        "EmoClass",
        "EmoAct",
        "EmoVal",
        "EmoDom",
        "SpkrID",
        "Gender",
        "Split_Set",
    ]
    pl.DataFrame(rows, columns, orient="row").write_csv(folder / "Labels/labels_concensus.csv")


def test_the_study_runs_whole_on_stand_ins(folder, voice, parser):
    write_msp_podcast(folder / "data/msp-podcast")
    save_recogniser(folder / "recogniser")
    save_audeering(folder / "public")
    study = read_yaml(ROOT / "studies/probing-paper.yaml")
    study["features"]["robust"]["model"] = str(save_encoder("wav2vec2-robust", folder / "robust"))
    study["models"]["public"] = {"checkpoint": "public"}
    audit = study["audits"]["paper"]
    audit |= {
        "voices": [voice],
        "parser": parser,
        "recogniser": "recogniser",
        "checklist": {"words": 3, "sentences": 1},
    }
    audit["layers"]["epochs"] = 1
    audit["subjects"].append("public")
    write_study(folder, study | {"shard_size": 48})
    howsaid("run", "--cores", 1, cwd=folder)
    logs = [f"{rule}/paper" for rule in ("transcribe", "resynthesise", "remove_words")]
    for log in (*logs, "predict/paper/public", "probe_layers/paper/ft"):
        said = (folder / f"results/logs/{log}.log").read_text()
        assert set(re.findall(r"computing (\d+)", said)) == {"0"}  # The shards did the work.
    results = load_results(folder / "results")
    table = results["audits/paper/resynthesis"]
    assert (len(table), set(table["clips"])) == (3 * 3 * 3, {24})
    assert table.filter(subject="ft", output="arousal", condition="original")[
        "score"
    ].item() == pytest.approx(results["models/ft/scores"].filter(output="arousal")["score"].item())
    assert len(results["audits/paper/checklist"]) == 3 * 3 * 13
    assert results["audits/paper/layers"]["feature"].n_unique() == 20
    ratios = results["audits/paper/ratios"].filter(subject="ft", baseline="frz")
    assert ratios.filter(layer=0)["ratio"].to_numpy() == pytest.approx(100)  # No block below it.
    assert ratios.filter(layer=3)["ratio"].std() > 0
    assert {"resynthesis.pdf", "checklist.pdf", "ratios.pdf"} <= {
        file.name for file in (folder / "results/figures/audits/paper").iterdir()
    }
