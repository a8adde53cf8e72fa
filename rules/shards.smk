# For a large corpus, these fill the store side by side ahead of an audit's costly rules, which then
# find their rows there. A job with a `shard` wildcard reads only that shard's clips.


use rule transcribe as transcribe_shard with:
    input:
        clips=rules.plan_audit.output.planned,
        recogniser=audits(AuditFlow.recogniser),
    output:
        transcripts="results/audits/{audit}/shards/transcribe/{shard}-of-{shards}.parquet",
    log:
        "results/logs/transcribe/{audit}/{shard}-of-{shards}.log",


use rule resynthesise as resynthesise_shard with:
    input:
        clips=rules.plan_audit.output.planned,
        transcripts=rules.transcribe.output.transcripts,
        voices=audits.voices(AuditFlow.resynthesis_settings),
    output:
        clips="results/audits/{audit}/shards/resynthesise/{shard}-of-{shards}.parquet",
        audio=temp(directory("results/audits/{audit}/shards/resynthesise/{shard}-of-{shards}")),
    log:
        "results/logs/resynthesise/{audit}/{shard}-of-{shards}.log",


use rule remove_words as remove_words_shard with:
    input:
        clips=rules.plan_audit.output.planned,
    output:
        clips="results/audits/{audit}/shards/remove_words/{shard}-of-{shards}.parquet",
        audio=temp(directory("results/audits/{audit}/shards/remove_words/{shard}-of-{shards}")),
    log:
        "results/logs/remove_words/{audit}/{shard}-of-{shards}.log",


rule embed_shard:
    input:
        unpack(audits.heard),
        subject=audits.subject,
    output:
        clips="results/audits/{audit}/shards/embed/{source}/{shard}-of-{shards}.parquet",
    log:
        "results/logs/embed_shard/{audit}/{source}/{shard}-of-{shards}.log",
    conda:
        ENV
    threads: workflow.cores
    resources:
        gpu=1,
        mem_mb=flow.sized(6000, 100),
        runtime=flow.sized(30, 60),
    params:
        settings=audits.layer_settings,
        code=lambda w: code("embed_shard", *flow.kinds(w.source)),
    script:
        "../workflow/scripts/embed_shard.py"
