rule extract:
    """Fill the store for one shard. The output only lists the clips."""
    input:
        clips=rules.corpus.output.clips,
    output:
        clips="results/features/{feature}/{corpus}/{shard}-of-{shards}.parquet",
    log:
        "results/logs/extract/{feature}/{corpus}/{shard}-of-{shards}.log",
    wildcard_constraints:
        feature=flow.one_of(study.features.keys() - study.encoders),
    conda:
        ENV
    threads: workflow.cores
    resources:
        mem_mb=flow.sized(4000, 20),
        runtime=flow.sized(20, 20),
    params:
        settings=flow.feature_settings,
        code=lambda w: code("extract", *flow.kinds(w.feature)),
    script:
        "../workflow/scripts/extract.py"


rule embed:
    input:
        clips=rules.corpus.output.clips,
        pins=lambda w: flow.encoder_pins(w.feature),
    output:
        clips="results/features/{feature}/{corpus}/{shard}-of-{shards}.parquet",
    log:
        "results/logs/embed/{feature}/{corpus}/{shard}-of-{shards}.log",
    wildcard_constraints:
        feature=flow.one_of(study.encoders),
    conda:
        ENV
    threads: workflow.cores
    resources:
        gpu=1,
        mem_mb=flow.sized(6000, 100),
        runtime=flow.sized(20, 20),
    params:
        settings=flow.feature_settings,
        code=lambda w: code("extract", *flow.kinds(w.feature)),
    script:
        "../workflow/scripts/extract.py"
