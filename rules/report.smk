rule draw:
    input:
        tables=lambda w: outputs.tables[w.scope],
    output:
        figures=report(
            directory("results/figures/{scope}"),
            patterns=["{figure}.png"],
            caption="../workflow/captions/figure.rst",
            category="{scope}",
        ),
        tables=directory("results/tables/{scope}"),
    log:
        "results/logs/draw/{scope}.log",
    localrule: True
    conda:
        ENV
    params:
        settings=outputs.figure_settings,
        code=code("draw"),
    script:
        "../workflow/scripts/draw.py"


rule write_report:
    input:
        unpack(outputs.report_inputs),
        check=rules.check.output.summary,
    output:
        page=REPORT,
        findings="results/report/findings.txt",
    log:
        "results/logs/write_report.log",
    localrule: True
    conda:
        ENV
    params:
        settings=outputs.report_settings,
        code=code("write_report", data="report/templates/*"),
    script:
        "../workflow/scripts/write_report.py"


rule figures:
    """Redraw all figures and the report from the tables as they are. Runs no other rule."""
    log:
        "results/logs/figures.log",
    localrule: True
    conda:
        ENV
    threads: workflow.cores
    params:
        settings=outputs.report_settings,
        code=code("redraw"),
    script:
        "../workflow/scripts/redraw.py"
