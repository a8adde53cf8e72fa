from pathlib import Path

from howsaid.audit.sets import wordless
from howsaid.job import Job, run


def main(job: Job) -> None:
    job.write(clips=wordless(job.read("clips"), Path(job.output.audio), job.place))


run(main)
