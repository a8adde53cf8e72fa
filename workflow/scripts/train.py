from pathlib import Path

from howsaid.audit.accuracy import score_test_set
from howsaid.config.subjects import Model
from howsaid.corpora.prepare import protocol_of
from howsaid.job import Job, run
from howsaid.subjects.learn import learn_model


def main(job: Job) -> None:
    model, clips, folder = Model(**job.settings["model"]), job.read("clips"), Path(job.output.model)
    (spec,) = job.specs().values()
    curve, predicted = learn_model(model, clips, spec, folder, job.seed, job.place)
    test, protocol = clips.filter(part="test"), protocol_of(model, clips)
    job.write(
        curve=curve, **score_test_set(job.wildcards.name, test, predicted, protocol, job.seed)
    )


run(main)
