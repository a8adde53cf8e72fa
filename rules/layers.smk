rule parse:
    input:
        transcripts=rules.transcribe.output.transcripts,
        parser=audits(AuditFlow.parser),
    output:
        linguistic="results/audits/{audit}/linguistic.parquet",
    log:
        "results/logs/parse/{audit}.log",
    conda:
        ENV
    resources:
        mem_mb=flow.sized(4000, 10),
        runtime=flow.sized(15, 2),
    params:
        settings=audits(AuditFlow.settings, "layers"),
        code=code("parse"),
    script:
        "../workflow/scripts/parse.py"


rule probe_targets:
    input:
        clips=rules.plan_audit.output.planned,
        linguistic=audits(AuditFlow.linguistic),
    output:
        targets="results/audits/{audit}/targets.parquet",
    log:
        "results/logs/probe_targets/{audit}.log",
    conda:
        ENV
    threads: workflow.cores
    resources:
        mem_mb=flow.sized(4000, 20),
        runtime=flow.sized(15, 3),
    params:
        settings=flow.common,
        code=code("probe_targets", "acoustic"),
    script:
        "../workflow/scripts/probe_targets.py"


rule probe_layers:
    input:
        subject=audits.subject,
        targets=rules.probe_targets.output.targets,
        ahead=audits.embedded,
    output:
        errors="results/audits/{audit}/layers/{source}.parquet",
    log:
        "results/logs/probe_layers/{audit}/{source}.log",
    conda:
        ENV
    threads: workflow.cores
    resources:
        gpu=1,
        mem_mb=flow.sized(8000, 40),
        runtime=flow.sized(60, 30),
    params:
        settings=audits.layer_settings,
        code=code("probe_layers", "encoder"),
    script:
        "../workflow/scripts/probe_layers.py"


rule score_layers:
    input:
        errors=audits(AuditFlow.errors),
        targets=rules.probe_targets.output.targets,
    output:
        layers="results/audits/{audit}/layers.parquet",
        ratios="results/audits/{audit}/ratios.parquet",
    log:
        "results/logs/score_layers/{audit}.log",
    conda:
        ENV
    resources:
        mem_mb=flow.sized(2000, 50),
        runtime=flow.sized(15, 1),
    params:
        settings=flow.common,
        code=code("score_layers"),
    script:
        "../workflow/scripts/score_layers.py"


rule score_negation:
    input:
        predictions=audits(AuditFlow.predictions),
        clips=rules.plan_audit.output.planned,
        linguistic=rules.parse.output.linguistic,
    output:
        negation="results/audits/{audit}/negation.parquet",
    log:
        "results/logs/score_negation/{audit}.log",
    localrule: True
    conda:
        ENV
    params:
        settings=audits(AuditFlow.settings),
        code=code("score_negation"),
    script:
        "../workflow/scripts/score_negation.py"
