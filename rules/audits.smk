rule predict:
    input:
        subject=audits.subject,
        clips=audits(AuditFlow.clip_sets),
        ahead=audits.embedded,
    output:
        predictions="results/audits/{audit}/predictions/{source}.parquet",
    log:
        "results/logs/predict/{audit}/{source}.log",
    wildcard_constraints:
        source=flow.one_of({*study.tasks, *study.models} - set(study.external)),
    conda:
        ENV
    threads: workflow.cores
    resources:
        gpu=1,
        mem_mb=flow.sized(10000, 50),
        runtime=flow.sized(60, 40),
    params:
        settings=audits(AuditFlow.settings),
        code=lambda w: code("predict", *flow.kinds(w.source)),
    script:
        "../workflow/scripts/predict.py"


rule export_audit:
    input:
        clips=audits(AuditFlow.clip_sets),
    output:
        folder=directory("results/audits/{audit}/export"),
    log:
        "results/logs/export_audit/{audit}.log",
    localrule: True
    conda:
        ENV
    params:
        settings={},
        code=code("export_audit"),
    script:
        "../workflow/scripts/export_audit.py"


rule export:
    """Write the audio that a model outside howsaid must be run on."""
    input:
        outputs.exports(),


rule read_back:
    input:
        clips=audits(AuditFlow.clip_sets),
    output:
        predictions="results/audits/{audit}/predictions/{source}.parquet",
    log:
        "results/logs/read_back/{audit}/{source}.log",
    wildcard_constraints:
        source=flow.one_of(study.external),
    localrule: True
    conda:
        ENV
    params:
        settings=audits.returned_settings,
        code=code("read_back"),
    script:
        "../workflow/scripts/read_back.py"


rule score_resynthesis:
    input:
        predictions=audits(AuditFlow.predictions),
        clips=rules.plan_audit.output.original,
    output:
        resynthesis="results/audits/{audit}/resynthesis.parquet",
    log:
        "results/logs/score_resynthesis/{audit}.log",
    localrule: True
    conda:
        ENV
    params:
        settings=audits(AuditFlow.score_settings),
        code=code("score_resynthesis"),
    script:
        "../workflow/scripts/score_resynthesis.py"


rule score_checklist:
    input:
        predictions=audits(AuditFlow.predictions),
        clips=rules.speak_checklist.output.clips,
    output:
        checklist="results/audits/{audit}/checklist.parquet",
        contrasts="results/audits/{audit}/contrasts.parquet",
    log:
        "results/logs/score_checklist/{audit}.log",
    localrule: True
    conda:
        ENV
    params:
        settings=audits(AuditFlow.settings, "error_rate"),
        code=code("score_checklist"),
    script:
        "../workflow/scripts/score_checklist.py"


rule score_grid:
    input:
        predictions=audits(AuditFlow.predictions),
        clips=rules.make_grid.output.clips,
    output:
        reliance="results/audits/{audit}/reliance.parquet",
        grid="results/audits/{audit}/grid.parquet",
        conflict="results/audits/{audit}/conflict.parquet",
        follows="results/audits/{audit}/follows.parquet",
    log:
        "results/logs/score_grid/{audit}.log",
    localrule: True
    conda:
        ENV
    params:
        settings=audits(AuditFlow.settings),
        code=code("score_grid"),
    script:
        "../workflow/scripts/score_grid.py"


rule erase:
    input:
        subject=audits.subject,
        predictions=rules.predict.output.predictions,
        suite=rules.speak_checklist.output.clips,
        clips=audits(AuditFlow.planned),
    output:
        erasure="results/audits/{audit}/erasure/{source}.parquet",
        repaired=directory("results/audits/{audit}/repaired/{source}"),
    log:
        "results/logs/erase/{audit}/{source}.log",
    conda:
        ENV
    threads: workflow.cores
    resources:
        gpu=1,
        mem_mb=flow.sized(8000, 50),
        runtime=flow.sized(30, 1),
    params:
        settings=audits(AuditFlow.settings, "erasure"),
        code=lambda w: code("erase", *flow.kinds(w.source)),
    script:
        "../workflow/scripts/erase.py"


rule gather_erasure:
    input:
        parts=audits(AuditFlow.erasures),
    output:
        erasure="results/audits/{audit}/erasure.parquet",
    log:
        "results/logs/gather_erasure/{audit}.log",
    localrule: True
    conda:
        ENV
    params:
        settings={},
        code=code("gather_erasure"),
    script:
        "../workflow/scripts/gather_erasure.py"


rule verdict:
    input:
        evidence=audits(AuditFlow.verdict_inputs),
    output:
        verdict="results/audits/{audit}/verdict.parquet",
    log:
        "results/logs/verdict/{audit}.log",
    localrule: True
    conda:
        ENV
    params:
        settings=audits(AuditFlow.settings),
        code=code("verdict"),
    script:
        "../workflow/scripts/verdict.py"


rule bounds:
    """Fail if a bound is broken, once the report that shows why is there."""
    input:
        reliance=rules.score_grid.output.reliance,
        report=REPORT,
    output:
        kept="results/audits/{audit}/bounds.txt",
    log:
        "results/logs/bounds/{audit}.log",
    localrule: True
    conda:
        ENV
    params:
        settings=audits(AuditFlow.settings, "bounds"),
        code=code("bounds"),
    script:
        "../workflow/scripts/bounds.py"
