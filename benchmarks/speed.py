"""Ours beside the best peer, on the same cores and input. Run it on an idle machine."""

import polars as pl
from common import Bench, show
from races import encoders, learners, paper_rows, pipeline

PARTS = (
    encoders.base,
    encoders.large,
    encoders.transcription,
    encoders.whisper,
    encoders.matrix_rate,
    learners.fine_tuning,
    learners.networks,
    learners.ridge,
    learners.svm,
    paper_rows.nkululeko,
    pipeline.pipeline,
    pipeline.precision,
)

if __name__ == "__main__":
    bench = Bench.from_arguments(__doc__)
    for part in bench.chosen(*PARTS):
        show(part.__name__, pl.DataFrame(list(part(bench))))
