from pathlib import Path

from howsaid.audit.sets import checklist
from howsaid.config.audits import Checklist
from howsaid.job import Job, run


def main(job: Job) -> None:
    suite = Checklist(**job.settings["checklist"])
    job.write(clips=checklist(suite, job.pins("voices"), Path(job.output.audio), job.place))


run(main)
