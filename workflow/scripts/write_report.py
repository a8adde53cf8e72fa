from howsaid.job import Job, run
from howsaid.report.page import write_report
from howsaid.report.results import Results


def main(job: Job) -> None:
    write_report(Results(**job.settings))


run(main)
