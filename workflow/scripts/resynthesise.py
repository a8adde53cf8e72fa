from pathlib import Path

from howsaid.audit.sets import resynthesised
from howsaid.job import Job, run
from howsaid.speech.transcripts import text_of


def main(job: Job) -> None:
    texts = text_of(job.read("transcripts"), job.settings["resynthesis"]["text"])
    folder = Path(job.output.audio)
    job.write(clips=resynthesised(job.read("clips"), texts, job.pins("voices"), folder, job.place))


run(main)
