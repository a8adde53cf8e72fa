from howsaid.config.data import Corpus
from howsaid.corpora.manifest import read_manifest
from howsaid.corpora.scan import scan
from howsaid.job import Job, run


def main(job: Job) -> None:
    job.write(clips=scan(read_manifest(Corpus(**job.settings["corpus"])).table, job.place).clips)


run(main)
