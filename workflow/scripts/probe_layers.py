from howsaid.audit.layers import encoders_of, probe_encoders
from howsaid.config.audits import Layers
from howsaid.job import Job, run


def main(job: Job) -> None:
    encoders = job.specs() or encoders_of(job.wildcards.source, job.input.subject)
    settings = Layers(**job.settings["layers"])
    job.write(errors=probe_encoders(encoders, job.read("targets"), settings, job.seed, job.place))


run(main)
