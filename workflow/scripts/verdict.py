from howsaid.audit.verdict import verdicts
from howsaid.job import Job, run


def main(job: Job) -> None:
    job.write(verdict=verdicts(job.read_each("evidence"), job.settings["subjects"]))


run(main)
