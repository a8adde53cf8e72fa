from pathlib import Path

from howsaid.corpora.demo import write_demo
from howsaid.job import Job, run


def main(job: Job) -> None:
    write_demo(
        Path(job.output.table), Path(job.output.audio), job.pins("voices"), job.seed, job.place
    )


run(main)
