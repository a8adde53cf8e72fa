from howsaid.audit.checklist import analyse
from howsaid.job import Job, run


def main(job: Job) -> None:
    subjects, error_rate = job.settings["subjects"], job.settings["error_rate"]
    means, contrasts = analyse(
        job.read("predictions"), job.read("clips"), subjects, error_rate, job.seed
    )
    job.write(checklist=means, contrasts=contrasts)


run(main)
