import polars as pl

from howsaid.config.load import parse_study
from howsaid.dag.audits import AuditFlow
from howsaid.dag.flow import Flow
from howsaid.report.cautions import cautions
from howsaid.report.results import Results

STUDY = parse_study(
    {
        "corpora": {"berlin": {"path": "emodb", "layout": "emodb"}},
        "models": {"m": {"checkpoint": "owner/model"}},
        "audits": {"a": {"corpus": "berlin", "subjects": "m", "probes": "resynthesis"}},
    }
)


def test_a_corpus_that_is_not_english_is_not_spoken_again_and_the_report_says_why():
    sets = [path.rpartition("/")[2] for path in AuditFlow(Flow(STUDY), "a").clip_sets()]
    assert sets == ["original.parquet", "wordless.parquet"]
    results = Results(study=STUDY, tables={}, clips={}, downloads=[])
    results.check = {"skipped": ["t.csv, row 2: a.wav: no such file"], "notes": {}}
    results.loaded = {"audits/a": {"resynthesis": pl.DataFrame(schema={"subject": pl.String})}}
    notes = " ".join(cautions(results))
    assert "Word probes need English, and berlin is not" in notes
    assert "1 bad clips were skipped" in notes
    assert "no labels for the outputs of m" in notes
