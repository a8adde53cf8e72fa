from howsaid.audit.targets import probe_targets
from howsaid.job import Job, run


def main(job: Job) -> None:
    linguistic = job.read("linguistic") if job.input.linguistic else None
    job.write(targets=probe_targets(job.read("clips"), linguistic, job.seed, job.place))


run(main)
