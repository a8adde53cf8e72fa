"""Tables for people and their spreadsheets, in which text stays text."""

import polars as pl
import polars.selectors as cs

_FORMULA = r"^[=+\-@\t\r]"
_NUMBER = r"^[+-]?(\d+\.?\d*|\.\d+)$"


def to_csv(table: pl.DataFrame) -> str:
    """A cell that a spreadsheet would run as a formula gets a leading apostrophe.

    >>> print(to_csv(pl.DataFrame({"label": ["=1+1", "-1", "sad"]})), end="")
    label
    '=1+1
    -1
    sad
    """
    table = table.with_columns(cs.list().list.join("|"))
    table.columns = (
        pl.DataFrame({"name": table.columns}).select(_inert(pl.col("name")))["name"].to_list()
    )
    return table.with_columns(
        _inert(pl.nth(index)) for index, dtype in enumerate(table.dtypes) if dtype == pl.String
    ).write_csv()


def _inert(cells: pl.Expr) -> pl.Expr:
    live = cells.str.contains(_FORMULA) & ~cells.str.contains(_NUMBER)
    return pl.when(~live).then(cells).otherwise("'" + cells)
