from howsaid.files import read_json
from howsaid.job import Job, run
from howsaid.speech.transcripts import transcribe


def main(job: Job) -> None:
    recogniser, precision = read_json(job.input.recogniser), job.settings["precision"]
    job.write(transcripts=transcribe(job.read("clips"), recogniser, precision, job.place))


run(main)
