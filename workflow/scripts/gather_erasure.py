from howsaid.job import Job, run


def main(job: Job) -> None:
    job.write(erasure=job.read("parts"))


run(main)
