from pathlib import Path

from howsaid.audit.verdict import broken_bounds
from howsaid.config.audits import Bound
from howsaid.errors import InputError
from howsaid.job import Job, run


def main(job: Job) -> None:
    bounds = [Bound(**bound) for bound in job.settings["bounds"]]
    if broken := list(broken_bounds(bounds, job.read("reliance"))):
        raise InputError(*broken)
    Path(job.output.kept).write_text(f"All {len(bounds)} bounds hold.\n")


run(main)
