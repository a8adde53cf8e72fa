from howsaid.audit.accuracy import score_conditions
from howsaid.job import Job, run


def main(job: Job) -> None:
    predictions, clips = job.read("predictions"), job.read("clips")
    subjects, foreign = job.settings["subjects"], job.settings["foreign"]
    job.write(resynthesis=score_conditions(predictions, clips, subjects, foreign, job.seed))


run(main)
