from howsaid.config.subjects import Model, Task
from howsaid.corpora.prepare import prepare
from howsaid.job import Job, run


def main(job: Job) -> None:
    learner = (
        Task(**job.settings["task"]) if "task" in job.settings else Model(**job.settings["model"])
    )
    job.write(clips=prepare(learner, job.read_each("corpora"), job.seed))


run(main)
