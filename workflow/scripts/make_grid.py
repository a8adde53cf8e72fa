from pathlib import Path

from howsaid.audit.plan import own_grid
from howsaid.audit.sets import grid
from howsaid.config.audits import Checklist, Grid
from howsaid.job import Job, run


def main(job: Job) -> None:
    settings, folder = Grid(**job.settings["grid"]), Path(job.output.audio)
    folder.mkdir(parents=True, exist_ok=True)
    if settings.corpus:
        job.write(clips=own_grid(job.read("corpus"), settings))
    else:
        suite = Checklist(**job.settings["checklist"])
        job.write(clips=grid(suite, settings.sentences, job.pins("voices"), folder, job.place))


run(main)
