from howsaid.downloads import download
from howsaid.files import write_json
from howsaid.job import Job, run


def main(job: Job) -> None:
    write_json(download(job.settings["kind"], job.settings["name"]), job.output.pin)


run(main)
