from howsaid.audit.layer_scores import layer_scores, rmse_ratios
from howsaid.job import Job, run


def main(job: Job) -> None:
    errors, test = job.read("errors"), job.read("targets").filter(part="test")
    job.write(layers=layer_scores(errors), ratios=rmse_ratios(errors, test, job.seed))


run(main)
