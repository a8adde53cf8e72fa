"""What a study found, in plain sentences made from the numbers."""

from collections.abc import Iterator

import polars as pl

from howsaid.report.results import Results
from howsaid.report.selection import overall
from howsaid.systems import FINAL

_LEVEL = 0.05


def findings(results: Results) -> Iterator[str]:
    for name, tables in results.of("tasks").items():
        yield f"Task {name}: {_task(tables['scores'])}{_chosen(tables['choices'])}"
    for name, tables in results.of("models").items():
        scores = tables["scores"]
        listed = (
            f"{row['output']} {row['score']:.2f} ({row['low']:.2f} to {row['high']:.2f})"
            for row in scores.iter_rows(named=True)
        )
        yield f"Model {name}: CCC is {', '.join(listed)}; {scores['protocol'][0]}."
    for tables in results.of("audits").values():
        if "verdict" in tables:
            yield from overall(tables["verdict"])["verdict"]


def _task(scores: pl.DataFrame) -> str:
    final = scores.filter(kind="final").row(0, named=True)
    sentence = (
        f"the final system reaches a UA of {final['ua']:.1%} ({final['ua_low']:.1%} to "
        f"{final['ua_high']:.1%}; {final['protocol']})."
    )
    if len(scores.filter(kind="member")) == 1:
        return sentence
    gap = f"{abs(100 * final['gain']):.1f} points {'under' if final['gain'] < 0 else 'above'}"
    real = "more than chance would give" if final["p"] <= _LEVEL else "which chance could give"
    p = "p < 0.001" if final["p"] < 0.001 else f"p = {final['p']:.3f}"
    return f"{sentence} That is {gap} the best member, {final['best_member']}, {real} ({p})."


def _chosen(choices: pl.DataFrame) -> str:
    """Each fold chooses for itself. The last choice is the one that new audio gets."""
    if choices["system"].n_unique() <= 2:
        return ""
    return f" For new audio, the final system is {choices.filter(system=FINAL)['choice'][-1]}."
