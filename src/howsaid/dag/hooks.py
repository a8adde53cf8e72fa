"""The start and the end of a run, as the terminal shows them."""

import os
import sys
import time
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from snakemake.exceptions import WorkflowError

from howsaid.config.load import load_study
from howsaid.config.study import Study
from howsaid.dag.outputs import REPORT
from howsaid.errors import InputError
from howsaid.files import FAILURES
from howsaid.fingerprint import PACKAGE, PIPELINE

# The system releases this lock when a run is killed, which Snakemake's own lock is not.
_lock = FileLock(".snakemake/howsaid.lock", blocking=False)
_started = time.time()


def study_of(workflow: Any) -> Study:
    """The user's study files replace the demo. They are read again, so that ids stay text."""
    # For envs/howsaid.post-deploy.sh, which runs from a copy.
    os.environ.update(HOWSAID_ENVS=str(PIPELINE / "envs"), HOWSAID_PACKAGE=str(PACKAGE))
    given = workflow.config_settings
    try:
        return load_study(given.configfiles or [PIPELINE / "config.yaml"], given.config)
    except InputError as error:
        raise WorkflowError(f"The study cannot run. {error}") from None


def begin() -> None:
    try:
        _lock.acquire()
    except Timeout:
        raise WorkflowError(
            "Another run is working in this folder. Wait for it, or end it."
        ) from None
    FAILURES.unlink(missing_ok=True)


def succeeded() -> None:
    findings = Path(REPORT).with_name("findings.txt")
    if findings.is_file() and findings.stat().st_mtime >= _started:
        print(f"\n{findings.read_text(encoding='utf-8')}\nReport: {Path(REPORT).resolve()}")


def failed() -> None:
    if FAILURES.is_file():
        print(f"\nhowsaid stopped.\n{FAILURES.read_text(encoding='utf-8')}", file=sys.stderr)
