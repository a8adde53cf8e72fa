rule plan_audit:
    input:
        unpack(audits(AuditFlow.plan_inputs)),
    output:
        planned="results/audits/{audit}/clips/planned.parquet",
        original="results/audits/{audit}/clips/original.parquet",
    log:
        "results/logs/plan_audit/{audit}.log",
    localrule: True
    conda:
        ENV
    params:
        settings=audits(AuditFlow.plan_settings),
        code=code("plan_audit"),
    script:
        "../workflow/scripts/plan_audit.py"


rule transcribe:
    input:
        clips=rules.plan_audit.output.planned,
        recogniser=audits(AuditFlow.recogniser),
        ahead=audits(AuditFlow.shards, "transcribe"),
    output:
        transcripts="results/audits/{audit}/transcripts.parquet",
    log:
        "results/logs/transcribe/{audit}.log",
    conda:
        ENV
    threads: workflow.cores
    resources:
        gpu=1,
        mem_mb=flow.sized(8000, 20),
        runtime=flow.sized(20, 20),
    params:
        settings=audits(AuditFlow.transcribe_settings),
        code=code("transcribe", "ctc", "whisper"),
    script:
        "../workflow/scripts/transcribe.py"


rule resynthesise:
    input:
        clips=rules.plan_audit.output.planned,
        transcripts=rules.transcribe.output.transcripts,
        voices=audits.voices(AuditFlow.resynthesis_settings),
        ahead=audits(AuditFlow.shards, "resynthesise"),
    output:
        clips="results/audits/{audit}/clips/resynthesised.parquet",
        audio=directory("results/audits/{audit}/clips/resynthesised"),
    log:
        "results/logs/resynthesise/{audit}.log",
    conda:
        ENV
    threads: workflow.cores
    resources:
        mem_mb=flow.sized(6000, 20),
        runtime=flow.sized(30, 20),
    params:
        settings=audits(AuditFlow.resynthesis_settings),
        code=code("resynthesise"),
    script:
        "../workflow/scripts/resynthesise.py"


rule remove_words:
    input:
        clips=rules.plan_audit.output.planned,
        ahead=audits(AuditFlow.shards, "remove_words"),
    output:
        clips="results/audits/{audit}/clips/wordless.parquet",
        audio=directory("results/audits/{audit}/clips/wordless"),
    log:
        "results/logs/remove_words/{audit}.log",
    conda:
        ENV
    threads: workflow.cores
    resources:
        mem_mb=flow.sized(4000, 20),
        runtime=flow.sized(20, 5),
    params:
        settings={"store": study.store},
        code=code("remove_words"),
    script:
        "../workflow/scripts/remove_words.py"


rule speak_checklist:
    input:
        voices=audits.voices(AuditFlow.spoken_settings),
    output:
        clips="results/audits/{audit}/clips/checklist.parquet",
        audio=directory("results/audits/{audit}/clips/checklist"),
    log:
        "results/logs/speak_checklist/{audit}.log",
    conda:
        ENV
    threads: workflow.cores
    resources:
        mem_mb=flow.sized(6000, 0),
        runtime=flow.sized(120, 0),
    params:
        settings=audits(AuditFlow.spoken_settings),
        code=code("speak_checklist", data="text/suite.csv"),
    script:
        "../workflow/scripts/speak_checklist.py"


rule make_grid:
    input:
        unpack(audits(AuditFlow.grid_inputs)),
    output:
        clips="results/audits/{audit}/clips/grid.parquet",
        audio=directory("results/audits/{audit}/clips/grid"),
    log:
        "results/logs/make_grid/{audit}.log",
    conda:
        ENV
    threads: workflow.cores
    resources:
        mem_mb=flow.sized(6000, 0),
        runtime=flow.sized(60, 0),
    params:
        settings=audits(AuditFlow.spoken_settings),
        code=code("make_grid", data="text/suite.csv"),
    script:
        "../workflow/scripts/make_grid.py"
