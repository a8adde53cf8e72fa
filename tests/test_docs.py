"""Every command, study and line of Python in the manual: run, or dry-run where it needs more."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest
from sounds import write_corpus
from terminal import ROOT, howsaid

from howsaid import cli

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
TEXT = "\n".join(page.read_text() for page in PAGES)
ENVIRONMENT = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
EXAMPLES = {
    "howsaid init DIR": "howsaid init other",
    "CORPUS": "emodb",
    "STUDY": "study.yaml",
    "MODEL AUDIO...": "results/tasks/emotion new.wav",
    "--cores N": f"--cores 1 --snakefile {ROOT}/Snakefile",
    "=NAME": "=emotion",
}


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", TEXT, re.DOTALL)


def commands(*programs):
    """From shell blocks and from the running text, without optional parts."""
    lines = [line for block in blocks("sh") for line in block.replace(" && ", "\n").splitlines()]
    lines += re.findall(r"`([^`\n]+)`", re.sub(r"```.*?```", "", TEXT, flags=re.DOTALL))
    found = set()
    for line in lines:
        line = re.sub(r" \[[^]]*\]| +#.*", "", line)
        if line.startswith(tuple(f"{program} " for program in programs)):
            for placeholder, example in EXAMPLES.items():
                line = line.replace(placeholder, example)
            found.add(line)
    assert found
    return sorted(found)


def shell(script, folder):
    done = subprocess.run(
        ["bash", "-ec", script], cwd=folder, env=ENVIRONMENT, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """The README's three commands, as they stand there."""
    folder = tmp_path_factory.mktemp("manual")
    table = write_corpus(folder / "data", speakers=5, takes=2)
    clips = pl.read_csv(table, infer_schema=False).drop("arousal")
    clips.write_csv(folder / "data/calls.csv")
    study = folder / "my-study"
    shutil.copytree(folder / "data/audio", study / "more")
    clips.head(2).select(pl.col("file").str.replace("audio", "more")).write_csv(study / "clips.csv")
    for name in ("new.wav", "a.wav"):
        shutil.copy(study / "more/0_1_0.wav", study / name)
    shutil.copytree(ROOT / "profiles/slurm", study / "my-slurm")
    (script,) = (block for block in blocks("sh") if "&& howsaid run" in block)
    assert "\nnew.wav,lively," in shell(script, folder)
    return study


@pytest.mark.parametrize("command", commands("howsaid", "snakemake"))
def test_a_command(study, command):
    words = shlex.split(command)
    if words[1:] in (["init"], ["predict"], ["fetch"], ["check"]):  # Named, not given in full.
        assert "usage" in shell(f"{command} --help", study)
    elif words[1] == "fetch":  # test_fetch.py runs it against a server of its own.
        assert cli._parser().parse_args(words[1:]).corpus == "emodb"
    elif words[1] == "init":
        shutil.copytree(study.parent / "data", study / "data", dirs_exist_ok=True)
        assert "Wrote" in shell(command, study)
    elif words[1] in ("check", "predict"):
        assert "lively" in shell(command, study)
    elif "conda" in words or words[1] == "--lint":
        pytest.skip("test_conda.py and `make lint` run these")
    elif "--report" in words:
        shell(command, study)
        page = (study / words[words.index("--report") + 1]).read_text()
        assert "in percent of each true class" in page
    else:
        assert "Building DAG" in shell(f"{command} --dry-run 2>&1", study)


@pytest.mark.parametrize("text", blocks("yaml"), ids=range(len(blocks("yaml"))))
def test_a_study_dry_runs(text, tmp_path):
    (tmp_path / "study.yaml").write_text(text)
    assert "write_report" in howsaid("run", "--dry-run", cwd=tmp_path).stdout


def test_the_python_examples(study, monkeypatch):
    monkeypatch.chdir(study)
    exec("\n".join(blocks("python")), names := {})
    assert names["layers"]["mean_6"].shape == (2, 768)


@pytest.mark.parametrize("command", commands("make"))
def test_a_make_target_dry_runs(command):
    assert ".venv" in shell(f"{command} --dry-run --always-make", ROOT) or command == "make lock"


@pytest.mark.parametrize("command", commands("pip"))
def test_an_install_resolves(command):
    if not (ROOT / ".bootstrap/bin/uv").exists():
        pytest.skip("needs the uv that `make setup` installs")
    said = shell(f".bootstrap/bin/uv {command} --dry-run --python {sys.executable} 2>&1", ROOT)
    assert "Resolved" in said
    assert "does not have an extra" not in said


def test_the_benchmarks_load_and_the_gpu_check_rehearses():
    scripts = {Path(name).stem for name in re.findall(r"^#+ .*`(\w+\.py)`", TEXT, re.MULTILINE)}
    assert scripts == {p.stem for p in ROOT.glob("benchmarks/*.py")} - {"common", "costs"}
    rehearsal = "sys.argv[1:] = ['--rehearse']; sys.exit(gpu.main())"
    said = shell(f'python -c "import sys, {", ".join(scripts)}; {rehearsal}"', ROOT / "benchmarks")
    assert re.search(r"\| fine-tuning, bfloat16 .*\| true", said)


def test_every_link_leads_somewhere():
    for page in PAGES:
        for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            path = page.parent / (target or page.name)
            assert path.is_file(), (page.name, target)
            if anchor:
                titles = re.findall(r"^#+ (.*)", path.read_text().lower(), re.MULTILINE)
                assert anchor in [re.sub(r"[^\w -]", "", t).replace(" ", "-") for t in titles]
