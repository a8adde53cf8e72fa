from howsaid.audit.layer_scores import negation_correlations
from howsaid.job import Job, run


def main(job: Job) -> None:
    clips = job.read("clips")
    negations = job.read("linguistic")["linguistic_negations"].filter(clips["scored"])
    table = negation_correlations(
        job.read("predictions"),
        clips.filter("scored"),
        negations,
        job.settings["subjects"],
        job.seed,
    )
    job.write(negation=table)


run(main)
