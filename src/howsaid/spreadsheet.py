"""Tables for people and their spreadsheets, in which text stays text."""

from pathlib import Path
from typing import BinaryIO

import polars as pl
import polars.selectors as cs

_FORMULA = r"^[=+\-@\t\r]"
_NUMBER = r"^[+-]?(\d+\.?\d*|\.\d+)$"


def write_csv(table: pl.DataFrame, target: Path | BinaryIO) -> None:
    """A cell that a spreadsheet would run as a formula gets a leading apostrophe.

    >>> import io
    >>> write_csv(pl.DataFrame({"label": ["=1+1", "-1", "sad"]}), file := io.BytesIO())
    >>> file.getvalue().decode().split()
    ['label', "'=1+1", '-1', 'sad']
    """
    table = table.with_columns(cs.list().list.join("|"))
    table.columns = pl.select(_inert(pl.lit(pl.Series(table.columns)))).to_series().to_list()
    text = [index for index, dtype in enumerate(table.dtypes) if dtype == pl.String]
    table.with_columns(_inert(pl.nth(index)) for index in text).write_csv(target)


def _inert(cells: pl.Expr) -> pl.Expr:
    live = cells.str.contains(_FORMULA) & ~cells.str.contains(_NUMBER)
    return pl.when(~live).then(cells).otherwise("'" + cells)
