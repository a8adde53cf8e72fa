import polars as pl

from howsaid.clips import stacked
from howsaid.features.extract import Features
from howsaid.job import Job, run
from howsaid.subjects.subject import Subject


def main(job: Job) -> None:
    predicted, probed = (list(job.read_each(name).values()) for name in ("clips", "targets"))
    for spec in (job.specs() or Subject(job.input.subject).specs).values():
        clips = stacked(predicted + probed if spec["kind"] == "encoder" else predicted)
        Features(spec, clips, job.place).fill()
    job.write(clips=stacked(predicted + probed).select(pl.col("audio_key").unique().sort()))


run(main)
