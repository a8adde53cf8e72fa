from howsaid.audit.conflict import conflict
from howsaid.audit.reliance import grid_means, reliance
from howsaid.job import Job, run


def main(job: Job) -> None:
    predictions, grid, subjects = (
        job.read("predictions"),
        job.read("clips"),
        job.settings["subjects"],
    )
    rises, follows = conflict(predictions, grid, job.seed)
    job.write(
        reliance=reliance(predictions, grid, subjects, job.seed),
        grid=grid_means(predictions, grid, subjects),
        conflict=rises,
        follows=follows,
    )


run(main)
