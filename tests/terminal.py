"""Running howsaid as a user does."""

import json
import re
import subprocess
import sys
from collections import Counter
from contextlib import suppress
from pathlib import Path

import polars as pl

ROOT = Path(__file__).parents[1]
HOWSAID = str(Path(sys.executable).with_name("howsaid"))


def howsaid(*arguments, cwd, status=0, **options):
    done = subprocess.run(
        [HOWSAID, *map(str, arguments)], cwd=cwd, capture_output=True, text=True, **options
    )
    assert done.returncode == status, done.stdout + done.stderr
    assert "Traceback" not in done.stdout + done.stderr, done.stdout + done.stderr
    return done


def write_study(folder, study):
    Path(folder, "study.yaml").write_text(json.dumps(study))


def rules_run(done):
    return Counter(re.findall(r"Finished jobid: \d+ \(Rule: (\w+)\)", done.stdout + done.stderr))


def stored_rows(store):
    """How many rows each kind of shelf has had computed."""
    rows = Counter()
    for part in Path(store).glob("v1/*/*.parquet"):
        with suppress(pl.exceptions.ComputeError):  # A damaged part holds none.
            rows[part.parent.name.split("-")[0]] += len(pl.read_parquet(part, columns=["key"]))
    return rows
