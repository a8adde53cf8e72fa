from howsaid.job import Job, run
from howsaid.report.draw import draw_scope


def main(job: Job) -> None:
    draw_scope(job.wildcards.scope, list(job.input.tables), synthetic=job.settings["synthetic"])


run(main)
