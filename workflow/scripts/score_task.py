from howsaid.classify.scores import score_task
from howsaid.config.subjects import Task
from howsaid.corpora.prepare import protocol_of
from howsaid.job import Job, run


def main(job: Job) -> None:
    task, predictions = Task(**job.settings["task"]), job.read("predictions")
    protocol, by_speaker = protocol_of(task, job.read("clips")), task.target != "speaker"
    job.write(**score_task(predictions, protocol=protocol, by_speaker=by_speaker, seed=job.seed))


run(main)
