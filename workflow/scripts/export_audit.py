from pathlib import Path

from howsaid.job import Job, run
from howsaid.subjects.external import export


def main(job: Job) -> None:
    export(job.read_each("clips"), Path(job.output.folder))


run(main)
