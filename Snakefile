from snakemake.utils import min_version

from howsaid.dag import hooks
from howsaid.dag.audits import AuditFlow, Audits
from howsaid.dag.changes import code
from howsaid.dag.flow import DEMO_VOICES, Flow
from howsaid.dag.outputs import REPORT, Outputs
from howsaid.fingerprint import PIPELINE

min_version("9.27")

study = hooks.study_of(workflow)
flow = Flow(study)
audits = Audits(flow)
outputs = Outputs(flow, audits)
ENV = str(PIPELINE / "envs" / "howsaid.yaml")


wildcard_constraints:
    corpus=flow.one_of(study.corpora),
    audit=flow.one_of(study.audits),
    name=r"[\w-]+",
    source=r"[\w-]+",
    scope=flow.one_of(outputs.tables),


include: "rules/downloads.smk"
include: "rules/corpora.smk"
include: "rules/features.smk"
include: "rules/tasks.smk"
include: "rules/models.smk"
include: "rules/speech.smk"
include: "rules/audits.smk"
include: "rules/layers.smk"
include: "rules/shards.smk"
include: "rules/report.smk"


rule all:
    default_target: True
    input:
        outputs.everything(),


onstart:
    hooks.begin(workflow, study)


onsuccess:
    hooks.succeeded()


onerror:
    hooks.failed()
