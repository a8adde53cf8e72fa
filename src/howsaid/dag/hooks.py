"""The start and the end of a run, as the terminal shows them."""

import os
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from howsaid.config.load import load_study
from howsaid.config.study import Study
from howsaid.dag.outputs import REPORT
from howsaid.errors import InputError, plain_cause
from howsaid.files import FAILURES
from howsaid.fingerprint import PACKAGE, PIPELINE, digest

# The system releases this lock when a run is killed, which Snakemake's own lock is not.
_lock = FileLock(".snakemake/howsaid.lock", blocking=False)
_started = time.time()
_NEED_NO_CORPUS = {"all", "download", "draw", "figures", "write_report"}


def study_of(workflow: Any) -> Study:
    """The user's study files replace the demo. They are read again, so that ids stay text."""
    if any(method.name == "CONDA" for method in workflow.deployment_settings.deployment_method):
        _lend_package()
    given = workflow.config_settings
    try:
        return load_study(given.configfiles or [PIPELINE / "config.yaml"], given.config)
    except InputError as error:
        raise SystemExit(f"The study cannot run. {error}") from None


def _lend_package() -> None:
    """Tell envs/howsaid.post-deploy.sh and the jobs where this howsaid is.

    The link shows them the package without the libraries that may be installed beside it.
    """
    folder = Path(".snakemake/package", digest(str(PACKAGE))).resolve()
    folder.mkdir(parents=True, exist_ok=True)
    with suppress(FileExistsError):
        (folder / "howsaid").symlink_to(PACKAGE)
    os.environ.update(HOWSAID_ENVS=str(PIPELINE / "envs"), HOWSAID_PATH=str(folder))


def begin(workflow: Any, study: Study) -> None:
    """Take the folder's lock, and list every problem before any job starts.

    The check is not a rule that the others wait for. As a plain input it would rerun them all, and
    as an `ancient` one it would hide their own changes from Snakemake.
    """
    try:
        _lock.acquire()
    except Timeout:
        raise SystemExit("Another run is working in this folder. Wait for it, or end it.") from None
    FAILURES.unlink(missing_ok=True)
    if {job.rule.name for job in workflow.dag.needrun_jobs()} <= _NEED_NO_CORPUS:
        return
    from howsaid.check import check_study
    from howsaid.store import Workplace

    cores = workflow.resource_settings.local_cores if workflow.non_local_exec else workflow.cores
    try:
        check_study(study, Workplace(Path(study.store).expanduser(), cores or 1))
    except Exception as error:
        if (cause := plain_cause(error)) is None:
            raise
        raise SystemExit(f"The study cannot run. {cause}") from None


def succeeded() -> None:
    findings = Path(REPORT).with_name("findings.txt")
    if findings.is_file() and findings.stat().st_mtime >= _started:
        print(f"\n{findings.read_text(encoding='utf-8')}\nReport: {Path(REPORT).resolve()}")


def failed() -> None:
    if FAILURES.is_file():
        print(f"\nhowsaid stopped.\n{FAILURES.read_text(encoding='utf-8')}", file=sys.stderr)
