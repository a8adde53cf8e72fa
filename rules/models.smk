rule train:
    input:
        clips=rules.split.output.clips,
        features=flow.extracted,
        pins=lambda w: flow.encoder_pins(w.name),
    output:
        model=directory("results/models/{name}/model"),
        curve="results/models/{name}/curve.parquet",
        predictions="results/models/{name}/predictions.parquet",
        scores="results/models/{name}/scores.parquet",
    log:
        "results/logs/train/{name}.log",
    wildcard_constraints:
        name=flow.one_of(study.trained),
    conda:
        ENV
    threads: workflow.cores
    resources:
        gpu=1,
        mem_mb=flow.training_memory,
        runtime=flow.sized(60, 10),
    params:
        settings=flow.learner_settings,
        code=code("train", "encoder"),
    script:
        "../workflow/scripts/train.py"


rule import_checkpoint:
    input:
        pin=flow.checkpoint_pin,
    output:
        model=directory("results/models/{name}/model"),
    log:
        "results/logs/import_checkpoint/{name}.log",
    wildcard_constraints:
        name=flow.one_of(name for name, model in study.models.items() if model.checkpoint),
    conda:
        ENV
    threads: workflow.cores
    resources:
        gpu=1,
        mem_mb=8000,
        runtime=15,
    params:
        settings=flow.checkpoint_settings,
        code=code("import_checkpoint"),
    script:
        "../workflow/scripts/import_checkpoint.py"
