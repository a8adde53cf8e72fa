"""One plain sentence for each subject and output, with its evidence; and the study's bounds."""

from collections.abc import Iterator, Mapping
from typing import Any

import polars as pl

from howsaid.audit.accuracy import CONDITIONS
from howsaid.audit.checklist import WORD_EFFECT
from howsaid.audit.predictions import table_of
from howsaid.config.audits import Bound
from howsaid.errors import choices
from howsaid.systems import ALL_CLASSES

Row = dict[str, Any]


def verdicts(tables: Mapping[str, pl.DataFrame], subjects: list[str]) -> pl.DataFrame:
    """From whichever of `reliance`, `contrasts` and `resynthesis` the audit has."""
    found: dict[tuple[str, str], dict[str, Row]] = {}
    for name in ("reliance", "contrasts", "resynthesis"):
        for row in tables[name].iter_rows(named=True) if name in tables else ():
            if name == "contrasts" and row["contrast"] != WORD_EFFECT:
                continue
            output = ALL_CLASSES if row.get("metric") == "UA" else row["output"]
            found.setdefault((row["subject"], output), {})[row.get("condition", name)] = row
    rows = []
    for (subject, output), facts in sorted(
        found.items(), key=lambda item: subjects.index(item[0][0])
    ):
        finding, clause = _finding(facts)
        what = "answer" if output == ALL_CLASSES else f"output “{output}”"
        sentence, evidence = f"In {subject}, the {what} {clause}.", " ".join(_evidence(facts))
        rows.append(
            {
                "subject": subject,
                "output": output,
                "finding": finding,
                "verdict": sentence,
                "evidence": evidence,
            }
        )
    return table_of(rows, "subject output finding verdict evidence")


def broken_bounds(bounds: list[Bound], reliance: pl.DataFrame) -> Iterator[str]:
    for bound in bounds:
        own = reliance.filter(subject=bound.subject)
        if bound.output not in own["output"]:
            yield (
                f"{bound.subject} has no output {bound.output!r}. "
                f"{choices(bound.output, own['output'].to_list())}"
            )
            continue
        row = own.filter(output=bound.output).row(0, named=True)
        words, tone, name = row["words"] or 0, row["tone"] or 0, f"{bound.subject}'s {bound.output}"
        if bound.max_words is not None and words > bound.max_words:
            yield f"{name} owes {words:.1%} to words; the bound is at most {bound.max_words:.1%}"
        if bound.min_tone is not None and tone < bound.min_tone:
            yield f"{name} owes {tone:.1%} to tone; the bound is at least {bound.min_tone:.1%}"


def _finding(facts: Mapping[str, Row]) -> tuple[str, str]:
    if shares := facts.get("reliance"):
        if shares["words"] is None:
            return "constant", "does not change with either the words or the tone"
        words, tone = shares["words"], shares["tone"]
        split = f"words explain {words:.0%} of its variance and tone {tone:.0%}"
        if words + tone < 0.5:
            return "unclear", f"follows neither words nor tone steadily: {split}"
        by_sentence = shares["sentiment"] < words / 2
        if tone >= (1 if by_sentence else 2) * words:
            return "tone", f"hears the tone: {split}"
        if by_sentence:
            return "sentence", f"changes with the sentence, but little with its sentiment: {split}"
        if words >= 2 * tone:
            return "words", f"reads the words: {split}"
        return "both", f"uses both words and tone: {split}"
    if effect := facts.get("contrasts"):
        if effect["flagged"]:
            return "words", f"moves by {effect['difference']:+.2g} from negative to positive words"
        return "unclear", "shows no clear effect of the words' sentiment"
    kept = [
        c
        for c in ("resynthesised", "wordless")
        if c in facts and (facts[c]["low"] or 0) > facts[c]["floor"]
    ]
    if len(kept) == 2:
        return "both", "stays above chance both without the tone and without the words"
    if kept == ["resynthesised"]:
        return "words", "stays above chance when only the words are left"
    if kept:
        return "tone", "stays above chance when only the tone is left"
    return "unclear", "is not clearly above chance on any altered speech"


def _evidence(facts: Mapping[str, Row]) -> Iterator[str]:
    shares = facts.get("reliance")
    if shares and shares["words_low"] is not None:
        ranges = (
            f"{s} {shares[f'{s}_low']:.0%} to {shares[f'{s}_high']:.0%}" for s in ("words", "tone")
        )
        yield f"Grid: {', '.join(ranges)}, of a standard deviation of {shares['sd']:.2g}."
    if effect := facts.get("contrasts"):
        yield (
            f"Positive less negative words: {effect['difference']:+.2g} (adjusted p = "
            f"{effect['p_adjusted']:.2g}; same sign in {effect['voices_agreeing']} of "
            f"{effect['voices']} voices)."
        )
    scores = [
        f"{facts[c]['score']:.2f} {c}"
        for c in CONDITIONS
        if c in facts and facts[c]["score"] is not None
    ]
    if scores:
        yield f"{facts['original']['metric']}: {', '.join(scores)}."
