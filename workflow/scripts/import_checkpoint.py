from pathlib import Path

from howsaid.files import read_json
from howsaid.job import Job, run
from howsaid.subjects.checkpoint import import_checkpoint


def main(job: Job) -> None:
    target, precision = job.settings["target"], job.settings["precision"]
    import_checkpoint(
        read_json(job.input.pin), target, precision, Path(job.output.model), job.place.store
    )


run(main)
