from howsaid.audit.layer_scores import negation_correlations
from howsaid.job import Job, run


def main(job: Job) -> None:
    predictions, planned = job.read("predictions"), job.read("clips")
    negations = job.read("linguistic")["linguistic_negations"].filter(planned["scored"])
    clips, subjects = planned.filter("scored"), job.settings["subjects"]
    job.write(negation=negation_correlations(predictions, clips, negations, subjects, job.seed))


run(main)
