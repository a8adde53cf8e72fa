from howsaid.audit.predict import predict_sets
from howsaid.job import Job, run
from howsaid.subjects.subject import Subject


def main(job: Job) -> None:
    subject, source = Subject(job.input.subject), job.wildcards.source
    subjects, clip_sets = job.settings["subjects"], job.read_each("clips")
    job.write(predictions=predict_sets(subject, source, subjects, clip_sets, job.place))


run(main)
