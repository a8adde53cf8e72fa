import polars as pl

from howsaid.files import read_json
from howsaid.job import Job, run
from howsaid.speech.transcripts import text_of
from howsaid.text.parsers import describe_texts


def main(job: Job) -> None:
    transcripts = job.read("transcripts")
    texts = text_of(transcripts, job.settings["layers"]["text"])
    features = describe_texts(texts.to_list(), read_json(job.input.parser), job.place)
    named = features.select(pl.all().name.prefix("linguistic_"))
    job.write(linguistic=transcripts.select("file", "audio_key", texts, *named))


run(main)
