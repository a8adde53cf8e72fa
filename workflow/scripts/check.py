from howsaid.check import check_study
from howsaid.config.study import Study
from howsaid.files import write_json
from howsaid.job import Job, run


def main(job: Job) -> None:
    write_json(check_study(Study(**job.settings["study"]), job.place), job.output.summary)


run(main)
