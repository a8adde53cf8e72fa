import re

import pytest
from terminal import ROOT

from howsaid.config.load import load_study
from howsaid.errors import InputError

BASE = """corpora: {c: {path: c.csv}}
features: {os: {kind: opensmile}, w: {kind: encoder, model: m}}
"""
TASK = "tasks: {t: {corpus: c, target: e, features: [os], %s}}"


def load(tmp_path, text):
    (tmp_path / "study.yaml").write_bytes(text.encode())
    return load_study([tmp_path / "study.yaml"])


def test_ids_stay_as_they_were_typed(tmp_path):
    study = load(tmp_path, BASE + TASK % "split: {test: [01, 010, no, 1e3, 1.50]}")
    assert study.tasks["t"].split.test == ["01", "010", "no", "1e3", "1.50"]


def test_a_study_as_people_save_it(tmp_path):
    text = BASE + TASK % "recipe: paper" + "\naudits:\n"
    typed = "\ufeff" + text.replace("\n", "  \r\n").replace("[os]", "os").replace(
        "target: e", "target: E"
    )
    assert load(tmp_path, typed) == load(tmp_path, text)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            TASK % "recipee: paper",
            r"tasks\.t: unknown key 'recipee'\. Did you mean 'recipe'.*\n.*valid form: tasks",
        ),
        (TASK % "split: {folds: 1}", r"tasks\.t\.split\.folds: .*2.*\n.*valid form: split"),
        (TASK % "split: {column: s, folds: 3}", "folds cannot be set beside column"),
        (TASK % "smote: true", "smote cannot be set for the tuned recipe"),
        ("tasks: {t: {corpus: c, features: [os]}}", r"tasks\.t\.target: is missing"),
        (
            "tasks: {t: {corpus: x, target: e, features: [oss]}}",
            r"(?s)2 problems.*'x'.*Did you mean 'os'",
        ),
        ("tasks: {t: {corpus: c, target: e, features: [a, b, c, d, e, f, g, h, i]}}", "at most 8"),
        ("models: {m: {encoder: os, corpus: c, targets: a}}", r"models\.m\.encoder: 'os'"),
        ("models: {os: {checkpoint: x}}", "'os' names more than one"),
        ("models: {../m: {checkpoint: x}}", "cannot be a name"),
        ("audits: {a: {subjects: [w], corpus: c, probes: [grid]}}", r"audits\.a\.subjects"),
        ("seed: 1\nseed: 2", "line 4: .*duplicate key"),
        ("tasks: [", "line 3"),
        ("task: {}", "Did you mean 'tasks'"),
    ],
)
def test_an_error_names_its_key(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        load(tmp_path, BASE + text)


def test_one_of_the_papers_tasks_needs_only_its_own_corpus():
    path = ROOT / "studies/ensembles-paper.yaml"
    assert len(load_study([path]).tasks) == 11
    alone = load_study([path], {"only": "emns"})
    assert (list(alone.corpora), list(alone.features)) == (
        ["emns"],
        ["audmodel", "hubert", "wavlm"],
    )
    assert (alone.tasks["emns"].recipe, alone.tasks["emns"].smote) == ("paper", True)


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda page: page.name
)
def test_every_whole_study_in_the_docs_is_valid(tmp_path, page):
    for block in re.findall(r"```yaml\n(corpora:.*?)```", page.read_text(), re.DOTALL):
        assert load(tmp_path, block).corpora
