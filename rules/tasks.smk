rule classify:
    input:
        clips=rules.split.output.clips,
        features=flow.extracted,
        pins=lambda w: flow.encoder_pins(w.name),
    output:
        model=directory("results/tasks/{name}/model"),
        predictions="results/tasks/{name}/predictions.parquet",
        choices="results/tasks/{name}/choices.parquet",
        layers="results/tasks/{name}/layers.parquet",
        undefined="results/tasks/{name}/undefined.parquet",
    log:
        "results/logs/classify/{name}.log",
    conda:
        ENV
    threads: workflow.cores
    resources:
        mem_mb=flow.sized(8000, 40),
        runtime=flow.sized(30, 10),
    params:
        settings=flow.learner_settings,
        code=code("classify"),
    script:
        "../workflow/scripts/classify.py"


rule score_task:
    input:
        clips=rules.split.output.clips,
        predictions=rules.classify.output.predictions,
    output:
        scores="results/tasks/{name}/scores.parquet",
        groups="results/tasks/{name}/groups.parquet",
        reliability="results/tasks/{name}/reliability.parquet",
        risk_coverage="results/tasks/{name}/risk_coverage.parquet",
    log:
        "results/logs/score_task/{name}.log",
    conda:
        ENV
    resources:
        mem_mb=flow.sized(2000, 50),
        runtime=flow.sized(15, 1),
    params:
        settings=flow.split_settings,
        code=code("score_task"),
    script:
        "../workflow/scripts/score_task.py"


rule summarise_tasks:
    input:
        scores=expand(rules.score_task.output.scores, name=study.tasks),
    output:
        scores="results/summary/scores.parquet",
        wins="results/summary/wins.parquet",
    log:
        "results/logs/summarise_tasks.log",
    localrule: True
    conda:
        ENV
    params:
        settings={"tasks": list(study.tasks)},
        code=code("summarise_tasks"),
    script:
        "../workflow/scripts/summarise_tasks.py"
