rule download:
    """Fetch and pin a model, voice or parser. No other rule needs a network."""
    output:
        pin="results/downloads/{download}.json",
    log:
        "results/logs/download/{download}.log",
    priority: 1
    localrule: True
    conda:
        ENV
    params:
        settings=flow.download_settings,
        code=code("download"),
    script:
        "../workflow/scripts/download.py"
