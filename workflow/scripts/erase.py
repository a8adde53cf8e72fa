from pathlib import Path

from howsaid.audit.erasure import erase
from howsaid.audit.predict import systems_of
from howsaid.job import Job, run
from howsaid.subjects.subject import Subject


def main(job: Job) -> None:
    table = erase(
        Subject(job.input.subject),
        systems_of(job.settings["subjects"], job.wildcards.source),
        job.settings["erasure"]["concepts"],
        job.read("suite"),
        job.read("clips") if job.input.clips else None,
        Path(job.output.repaired),
        job.seed,
        job.place,
    )
    job.write(erasure=table)


run(main)
