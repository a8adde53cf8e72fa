from howsaid.audit.plan import plan_clips
from howsaid.config.audits import Audit
from howsaid.config.study import Study
from howsaid.job import Job, run


def main(job: Job) -> None:
    audit, study = Audit(**job.settings["audit"]), Study(**job.settings["study"])
    clips = plan_clips(audit, study, job.read("corpus"), job.read_each("splits"))
    job.write(planned=clips, original=clips.filter("scored"))


run(main)
