"""Killed runs, shared stores, other core counts, a full disk and a one-hour recording."""

import json
import os
import random
import re
import resource
import shutil
import signal
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

import numpy as np
import polars as pl
import soundfile
from common import Bench
from polars.testing import assert_frame_equal

from howsaid import audio, load_results

KILLS = 20
HOWSAID = str(Path(sys.executable).with_name("howsaid"))
FEATURES = {
    "egemaps": {"kind": "opensmile"},
    "praat": {"kind": "praat"},
    "whisper": {"kind": "encoder", "model": "openai/whisper-tiny"},
}


def fresh(bench: Bench, name: str, **settings: object) -> Path:
    """A study of 48 EmoDB clips, with nothing computed."""
    shutil.rmtree(bench.work / name, ignore_errors=True)
    folder = bench.folder(name)
    clips = bench.clips("emodb", layout="emodb").group_by("emotion", maintain_order=True).head(12)
    clips.select("speaker", "emotion", file="audio_path").write_csv(folder / "clips.csv")
    task = {"corpus": "c", "target": "emotion", "features": list(FEATURES), "split": {"folds": 3}}
    study = {"corpora": {"c": {"path": "clips.csv"}}, "features": FEATURES, "tasks": {"t": task}}
    (folder / "study.yaml").write_text(json.dumps(study | settings))
    return folder


def start(folder: Path, *arguments: str) -> subprocess.Popen:
    with (folder / "output.txt").open("a") as output:
        return subprocess.Popen(
            [HOWSAID, "run", *arguments],
            cwd=folder,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )


def finished(run: subprocess.Popen, folder: Path) -> dict[str, pl.DataFrame]:
    assert run.wait() == 0, (folder / "output.txt").read_text()[-3000:]
    return load_results(folder / "results")


def same(title: str, found: dict, expected: dict, *, exact: bool = True) -> None:
    assert found.keys() == expected.keys()
    if exact:
        for name in expected:
            assert_frame_equal(found[name], expected[name], abs_tol=1e-4)
    gap = (found["tasks/t/scores"]["ua"] - expected["tasks/t/scores"]["ua"]).abs().max()
    identical = all(found[name].equals(expected[name]) for name in expected)
    print(f"{title}: largest gap in UA {gap:.4f}; identical to the bit: {identical}", flush=True)


def kills(bench: Bench) -> dict:
    """Each try is killed at a random time after its first, second or third job has started."""
    folder, rng = fresh(bench, "unbroken"), random.Random(0)
    expected = finished(start(folder), folder)
    folder, hit = fresh(bench, "killed"), []
    while len(hit) < KILLS:
        run = start(folder)
        goal = len(started(folder)) + rng.randint(1, 3)
        while run.poll() is None and len(started(folder)) < goal:
            time.sleep(0.05)
        try:
            run.wait(rng.uniform(0, 3))
        except subprocess.TimeoutExpired:
            os.killpg(run.pid, signal.SIGKILL)
            run.wait()
            hit.append(started(folder)[-1])
        else:  # It got through: check it, and start from nothing again.
            same(f"after {len(hit)} kills", finished(run, folder), expected)
            folder = fresh(bench, "killed")
    same(f"after kills in {dict(Counter(hit))}", finished(start(folder), folder), expected)
    return expected


def started(folder: Path) -> list[str]:
    return re.findall(r"rule (\w+):", (folder / "output.txt").read_text())


def sharing(bench: Bench, expected: dict) -> None:
    """Two runs at once on one store, each with one core where the unbroken run had all."""
    store = bench.work / "shared-store"
    shutil.rmtree(store, ignore_errors=True)
    folders = [fresh(bench, f"sharing-{n}", store=str(store)) for n in (1, 2)]
    for run, folder in [(start(folder, "--cores", "1"), folder) for folder in folders]:
        same("sharing a store, on one core", finished(run, folder), expected, exact=False)


def full_disk(bench: Bench, expected: dict) -> None:
    """Needs root, to mount a small disk for the store."""
    disk = bench.folder("disk")
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=300k", "tmpfs", disk], check=True)
    try:
        folder = fresh(bench, "full", store=str(disk))
        assert start(folder).wait() == 1
        print(
            *(
                line
                for line in (folder / "output.txt").read_text().splitlines()
                if "full" in line and "disk" in line
            ),
            sep="\n",
        )
        subprocess.run(["mount", "-o", "remount,size=100m", disk], check=True)
        same("after space was freed", finished(start(folder), folder), expected)
    finally:
        subprocess.run(["umount", disk], check=True)


def failures(bench: Bench) -> None:
    unbroken = kills(bench)
    sharing(bench, unbroken)
    if os.geteuid() == 0:
        full_disk(bench, unbroken)


def one_hour(bench: Bench) -> None:
    folder = fresh(bench, "hour")
    speech = np.concatenate(
        [audio.read(file) for file in sorted((bench.data / "emodb/wav").iterdir())]
    )
    soundfile.write(folder / "hour.flac", np.resize(speech, 3600 * audio.RATE), audio.RATE)
    with (folder / "clips.csv").open("a") as table:
        table.write("03,anger,hour.flac\n")
    finished(start(folder), folder)
    print(
        f"one hour: {resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 2**20:.2f} GB "
        "at most in any process"
    )


if __name__ == "__main__":
    bench = Bench.from_arguments(__doc__)
    for part in bench.chosen(failures, one_hour):
        part(bench)
