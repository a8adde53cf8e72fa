from howsaid.audit.predict import predict_sets
from howsaid.job import Job, run
from howsaid.subjects.subject import Subject


def main(job: Job) -> None:
    subject, source, subjects = (
        Subject(job.input.subject),
        job.wildcards.source,
        job.settings["subjects"],
    )
    job.write(
        predictions=predict_sets(subject, source, subjects, job.read_each("clips"), job.place)
    )


run(main)
