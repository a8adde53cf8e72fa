"""Reading tables as people save them. Every cell is text until a caller asks for numbers."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import polars as pl

from howsaid.errors import InputError, choices, some
from howsaid.spelling import column_name, tidy

ORIGIN = "table_row"  # Where a row stands, for messages: "calls.csv, row 7".

_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".parquet", *_WORKBOOKS)

_SEPARATORS = ",;\t|"
_HEADER_WITHIN = 50
_NO_NUMBER = {"na", "n/a", "#n/a", "nan", "nat", "null", "none", "-"}
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d{1,2})?", re.IGNORECASE | re.ASCII)
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")
_CLOCK = re.compile(r"(?:(\d+) days?,? )?(?:(\d+):)?(\d+):(\d+(?:[.,]\d+)?)")

Rows = Sequence[Sequence[str | None]]


def read_user_table(
    path: Path, anchor: str, *, encoding: str = "utf-8-sig", sheet: str | None = None
) -> pl.DataFrame:
    """Read CSV, TSV, a workbook or parquet. The header is the first row that names `anchor`.

    Headers are put in lower case, empty rows are dropped, and empty cells are null.
    """
    if not path.is_file():
        hint = "it is a folder; give its layout, or a table" if path.is_dir() else "no such file"
        raise InputError(f"{path}: {hint}")
    suffix = path.suffix.lower()
    try:
        if suffix == ".parquet":
            rows = _parquet_rows(path)
        elif suffix in _WORKBOOKS:
            rows = _workbook_rows(path, sheet, anchor)
        else:
            rows = _text_rows(path, encoding, anchor)
    except (OSError, pl.exceptions.PolarsError) as error:
        raise InputError(f"{path} cannot be read: {error}") from None
    return _framed(rows, path, anchor)


def require_columns(table: pl.DataFrame, names: Iterable[str], source: object) -> None:
    known = [name for name in table.columns if name != ORIGIN and not name.startswith("audio_")]
    if missing := [name for name in names if name not in table.columns]:
        raise InputError(*(f"{source} has no column {n!r}. {choices(n, known)}" for n in missing))


def numbers(table: pl.DataFrame, column: str, *, times: bool = False) -> pl.Series:
    """Parse a column with decimal points or decimal commas. With `times`, clock times too."""
    if table[column].dtype != pl.String:
        return table[column].cast(pl.Float64)
    values: list[float | None] = []
    problems, with_comma, with_point = [], {}, {}
    for origin, cell in table.select(ORIGIN, column).iter_rows():
        text = (cell or "nan").replace("\u2212", "-")
        if text.casefold() in _NO_NUMBER:
            values.append(None)
        elif times and (clock := _CLOCK.fullmatch(text)):
            parts = (float(part.replace(",", ".")) for part in clock.groups("0"))
            values.append(
                sum(n * unit for n, unit in zip(parts, (86400, 3600, 60, 1), strict=True))
            )
        elif _NUMBER.fullmatch(text):
            values.append(float(text.replace(",", ".")))
            if "," in text:
                with_comma[text] = origin
            elif "." in text:
                with_point[text] = origin
        else:
            problems.append(f"{origin}: {column} is {cell!r}, which is not a number")
    if with_comma and (with_point or all(map(_THOUSANDS.fullmatch, with_comma))):
        text, origin = next(iter(with_comma.items()))
        problems.append(
            f"{origin}: the comma in {column} {text!r} may mark decimals or thousands; write the "
            "whole column with decimal points"
        )
    if problems:
        raise InputError(*problems)
    return pl.Series(column, values, pl.Float64)


def _header_position(rows: Rows, anchor: str) -> int | None:
    """The widest of the first rows that names the anchor: a title may name it too."""
    named = {
        position: sum(bool(cell) for cell in row)
        for position, row in enumerate(rows[:_HEADER_WITHIN])
        if anchor in (column_name(cell or "") for cell in row)
    }
    return max(named, key=named.__getitem__, default=None)


def _text_rows(path: Path, encoding: str, anchor: str) -> Rows:
    try:
        text = path.read_text(encoding=encoding)
    except UnicodeError:
        raise InputError(
            f"{path} is not {encoding.removesuffix('-sig')} text. Save it as CSV UTF-8, or name "
            "its encoding in the study, such as encoding: cp1252"
        ) from None
    top = text.split("\n", _HEADER_WITHIN)[:_HEADER_WITHIN]

    def fit(separator: str) -> tuple[bool, int]:
        rows = [[cell.strip('" ') for cell in line.split(separator)] for line in top]
        position = _header_position(rows, anchor)
        return position is not None, len(rows[position or 0])

    separator = max(_SEPARATORS, key=fit)
    # Spaces may follow a closing quote, as they may precede an opening one.
    text = re.sub(rf'" +(?={re.escape(separator)}|$)', '"', text, flags=re.MULTILINE)
    reader = csv.reader(
        io.StringIO(text),
        delimiter=separator,
        quoting=csv.QUOTE_NONE if separator == "|" else csv.QUOTE_MINIMAL,
        skipinitialspace=True,
        strict=True,
    )
    rows = []
    try:
        for row in reader:
            rows.append(row)
    except csv.Error as error:
        raise InputError(
            f"{path}, row {len(rows) + 1}: a quote is out of place ({error})"
        ) from None
    return rows


def _workbook_rows(path: Path, sheet: str | None, anchor: str) -> Rows:
    import fastexcel

    try:
        book = fastexcel.read_excel(path)
        if sheet and sheet not in book.sheet_names:
            raise InputError(f"{path} has no sheet {sheet!r}. {choices(sheet, book.sheet_names)}")
        sheets = {
            name: book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
            .to_polars()
            .rows()
            for name in ([sheet] if sheet else book.sheet_names)
        }
    except fastexcel.FastExcelError as error:
        raise InputError(f"{path} cannot be read: {str(error).splitlines()[0]}") from None
    tables = [name for name, rows in sheets.items() if _header_position(rows, anchor) is not None]
    if len(tables) > 1:
        raise InputError(f"{path} has several tables ({some(tables)}); set sheet: {tables[0]}")
    return sheets[(tables or list(sheets))[0]]


def _parquet_rows(path: Path) -> Rows:
    table = pl.read_parquet(path, glob=False).select(
        ~pl.selectors.nested() & ~pl.selectors.binary()
    )
    table = table.with_columns(pl.selectors.duration().dt.total_nanoseconds() / 1e9)
    table = table.with_columns(pl.selectors.float().fill_nan(None))
    return [table.columns, *table.cast(pl.String).rows()]


def _framed(rows: Rows, path: Path, anchor: str) -> pl.DataFrame:
    position = _header_position(rows, anchor)
    if position is None:
        widest = max(rows[:_HEADER_WITHIN], key=len, default=[])
        found = choices(anchor, [column_name(cell) for cell in widest if cell])
        raise InputError(f"{path} has no column {anchor!r}. {found}")
    header = [column_name(cell or "") for cell in rows[position]]
    if repeated := sorted({name for name in header if name and header.count(name) > 1}):
        raise InputError(f"{path} has more than one column named {some(repeated)}")
    width = max(index for index, name in enumerate(header) if name) + 1
    columns: dict[str, list[str | None]] = {name: [] for name in (*header, ORIGIN) if name}
    problems = []
    for number, row in enumerate(rows[position + 1 :], position + 2):
        # A file's name keeps its inner spaces and accents as they are.
        cells = [(cell or "").strip() for cell in row] + [""] * width
        if not any(cells):
            continue
        if any(cells[width:]):
            problems.append(
                f"{path}, row {number}: more cells than the header has; quote any cell that "
                "holds the separator"
            )
        for name, cell in zip(header[:width], cells, strict=False):
            if name and name != ORIGIN:
                columns[name].append((cell if name == anchor else tidy(cell)) or None)
        columns[ORIGIN].append(f"{path}, row {number}")
    if problems or not columns[ORIGIN]:
        raise InputError(*problems or [f"{path} has a header but no rows"])
    return pl.DataFrame(columns, schema=dict.fromkeys(columns, pl.String))
