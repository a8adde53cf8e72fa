from pathlib import Path

from howsaid.audit.predict import returned_sets
from howsaid.job import Job, run


def main(job: Job) -> None:
    path, target = Path(job.settings["path"]).expanduser(), job.settings["target"]
    job.write(predictions=returned_sets(path, job.wildcards.source, target, job.read_each("clips")))


run(main)
