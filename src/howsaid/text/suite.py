"""A CheckList suite is a table of `test`, `polarity`, `word` and `text`, with an optional `frame`.

`polarity` is always the word's own, also where the sentence negates it.
"""

from pathlib import Path

import polars as pl

from howsaid.config.audits import Checklist
from howsaid.errors import InputError, choices
from howsaid.spelling import bare_words
from howsaid.splits import shuffled
from howsaid.tables import ORIGIN, read_user_table, require_columns
from howsaid.text.templates import expand

DEFAULT_SUITE = Path(__file__).with_name("suite.csv")
TESTS = ["alone", "context", "intensified", "reduced", "negated"]
POLARITIES = ["negative", "neutral", "positive"]
FEWEST_WORDS = 3

# The suite that CheckList's authors released. Its negation tests are named for the expected
# result, not for the word, so polarity is looked up in its lists of single words.
_RELEASED = {
    **{f"single {polarity} words": "alone" for polarity in POLARITIES},
    "Sentiment-laden words in context": "context",
    "neutral words in context": "context",
    "intensifiers": "intensified",
    "reducers": "reduced",
    "simple negations: negative": "negated",
    "simple negations: not negative": "negated",
    "simple negations: not neutral is still neutral": "negated",
}


def load_suite(settings: Checklist) -> pl.DataFrame:
    """The sentences to speak: the same frames for a word in every test, and for each polarity."""
    source = settings.templates or settings.suite or DEFAULT_SUITE
    suite = expand(source) if settings.templates else read_suite(Path(source).expanduser())
    in_context = suite.filter(test="context")
    chosen = []
    for polarity in POLARITIES:
        words = shuffled(in_context.filter(polarity=polarity)["word"], 0)[: settings.words]
        if len(words) < FEWEST_WORDS:
            raise InputError(f"{source} needs {FEWEST_WORDS} or more {polarity} words in context")
        for rank, word in enumerate(words):
            for own in suite.filter(polarity=polarity, word=word).partition_by("test"):
                chosen.append(_sentences(own, rank, settings.sentences))
    return pl.concat(chosen).sort("test", "polarity", "rank", "turn")


def read_suite(path: Path) -> pl.DataFrame:
    table = read_user_table(path, "text")
    require_columns(table, ["test"], path)
    if "position" in table and "polarity" not in table:
        table = _from_released(table)
    require_columns(table, ["polarity", "word"], path)
    table = table.with_columns(pl.col("test", "polarity").str.to_lowercase())
    problems = [
        f"{origin}: {column} is {value!r}. {choices(value or '', valid)}"
        for column, valid in (("test", TESTS), ("polarity", POLARITIES))
        for origin, value in table.select(ORIGIN, column)
        .unique(column, keep="first")
        .sort(ORIGIN)
        .rows()
        if value not in valid
    ]
    blank = table.filter(pl.col("word").is_null() | pl.col("text").is_null())
    problems += [f"{origin}: word or text is empty" for origin in blank[ORIGIN]]
    if problems:
        raise InputError(*problems)
    frame = pl.col("frame").fill_null("0") if "frame" in table else pl.lit("0")
    return table.select("test", "polarity", "word", frame.alias("frame"), "text").unique()


def _sentences(own: pl.DataFrame, rank: int, count: int) -> pl.DataFrame:
    """One sentence of each frame in turn, starting at a frame that the word's rank sets."""
    frames = sorted(set(own["frame"]))
    texts = {frame: shuffled(own.filter(frame=frame)["text"], 0) for frame in frames}
    turns = sorted(
        (depth, (position - rank * count) % len(frames), text)
        for position, frame in enumerate(frames)
        for depth, text in enumerate(texts[frame][:count])
    )
    picked = pl.DataFrame({"text": [text for *_, text in turns[:count]]}).with_row_index("turn")
    return own.head(1).select("test", "polarity", "word", rank=rank).join(picked, how="cross")


def _from_released(table: pl.DataFrame) -> pl.DataFrame:
    singles = table.filter(pl.col("test").str.starts_with("single ")).select("text", "test")
    polarity = {bare_words(word): test.split()[1] for word, test in singles.iter_rows()}
    modified = pl.col("test").is_in(["intensifiers", "reducers"])
    table = table.filter(
        pl.col("test").is_in(list(_RELEASED)), ~modified | (pl.col("position") == "1")
    )
    found = ([w for w in bare_words(text).split() if w in polarity] for text in table["text"])
    word = pl.Series([words[-1] if words else None for words in found], dtype=pl.String)
    return table.with_columns(
        pl.col("test").replace_strict(_RELEASED),
        word=word,
        polarity=word.replace_strict(polarity, default=None),
    ).drop_nulls("word")
