from pathlib import Path

from howsaid.config.subjects import Task
from howsaid.job import Job, run
from howsaid.subjects.learn import learn_task


def main(job: Job) -> None:
    task, folder = Task(**job.settings["task"]), Path(job.output.model)
    job.write(**learn_task(task, job.read("clips"), job.specs(), folder, job.seed, job.place))


run(main)
