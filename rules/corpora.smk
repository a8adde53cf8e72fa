rule demo_corpus:
    input:
        voices=flow.voices(DEMO_VOICES).values(),
    output:
        table="results/demo/clips.csv",
        audio=directory("results/demo/audio"),
    log:
        "results/logs/demo_corpus.log",
    conda:
        ENV
    threads: workflow.cores
    resources:
        mem_mb=4000,
        runtime=30,
    params:
        settings=flow.demo_settings,
        code=code("demo_corpus", data="text/suite.csv"),
    script:
        "../workflow/scripts/demo_corpus.py"


rule check:
    """Count the clips and note what weakens a result. Problems stop the run earlier, in onstart."""
    input:
        demo=flow.demo_table,
    output:
        summary="results/check.json",
    log:
        "results/logs/check.log",
    localrule: True
    conda:
        ENV
    threads: workflow.cores
    params:
        settings=flow.check_settings,
        code=code("check"),
    script:
        "../workflow/scripts/check.py"


rule corpus:
    input:
        demo=flow.demo_table,
    output:
        clips="results/corpora/{corpus}.parquet",
    log:
        "results/logs/corpus/{corpus}.log",
    localrule: True
    conda:
        ENV
    params:
        settings=flow.corpus_settings,
        code=code("corpus"),
    script:
        "../workflow/scripts/corpus.py"


rule split:
    input:
        corpora=flow.corpora,
    output:
        clips="results/splits/{name}.parquet",
    log:
        "results/logs/split/{name}.log",
    localrule: True
    conda:
        ENV
    params:
        settings=flow.split_settings,
        code=code("split"),
    script:
        "../workflow/scripts/split.py"
