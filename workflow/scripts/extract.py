from howsaid.features.extract import Features
from howsaid.job import Job, run


def main(job: Job) -> None:
    clips = job.read("clips")
    Features(job.specs()[job.wildcards.feature], clips, job.place).fill()
    job.write(clips=clips.select("file", "start", "end", "audio_key"))


run(main)
