from howsaid.job import Job, run
from howsaid.report.draw import draw_all
from howsaid.report.page import write_report
from howsaid.report.results import Results


def main(job: Job) -> None:
    results = Results(**job.settings)
    draw_all(results, job.place.cores)
    write_report(results)


run(main)
