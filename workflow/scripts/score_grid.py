from howsaid.audit.conflict import conflict
from howsaid.audit.reliance import grid_means, reliance
from howsaid.job import Job, run


def main(job: Job) -> None:
    predictions, grid = job.read("predictions"), job.read("clips")
    rises, follows = conflict(predictions, grid, job.seed)
    job.write(
        reliance=reliance(predictions, grid, job.settings["subjects"], job.seed),
        grid=grid_means(predictions, grid, job.settings["subjects"]),
        conflict=rises,
        follows=follows,
    )


run(main)
