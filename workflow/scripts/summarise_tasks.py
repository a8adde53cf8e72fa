from pathlib import Path

import polars as pl

from howsaid.classify.scores import count_wins
from howsaid.files import read_table
from howsaid.job import Job, run


def main(job: Job) -> None:
    tables = (
        read_table(path).select(pl.lit(Path(path).parent.name).alias("task"), pl.all())
        for path in job.input.scores
    )
    scores = pl.concat(tables, how="diagonal_relaxed")
    job.write(scores=scores, wins=count_wins(scores))


run(main)
