"""What all figures share."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import matplotlib as mpl
import numpy as np
import polars as pl
import seaborn as sns
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from howsaid.report.results import Tables

# Okabe and Ito's colours, which colour-blind readers can tell apart.
BLUE, ORANGE, GREEN, RED, PURPLE, SKY, GREY = (
    "#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9", "#999999",
)  # fmt: skip
PALETTE = [BLUE, ORANGE, GREEN, RED, PURPLE, SKY, GREY, "#000000", "#F0E442"]
POLARITY = {"negative": RED, "neutral": GREY, "positive": BLUE}
MOST_PANELS = 24


class Drawn(NamedTuple):
    figure: Figure
    data: pl.DataFrame


Painter = Callable[[Tables], Drawn | None]


def apply_style() -> None:
    mpl.use("agg")
    own = {
        "text.parse_math": False,  # A label such as $x_1$ is text.
        "axes.formatter.use_mathtext": False,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "pdf.fonttype": 42,
        "legend.frameon": False,
    }
    sns.set_theme("paper", "ticks", PALETTE, font="DejaVu Sans", rc=own)


def panels(
    count: int, width: float = 3.2, height: float = 2.6, *, columns: int = 3, share: bool = False
) -> tuple[Figure, list[Axes]]:
    """A figure of `count` panels, each of this size in inches."""
    columns = min(columns, count)
    rows = -(-count // columns)
    figure = Figure((max(width * columns, 4.5), height * rows + 0.4), layout="constrained")
    axes = list(figure.subplots(rows, columns, squeeze=False, sharey=share).ravel())
    for spare in axes[count:]:
        spare.set_visible(False)
    return figure, axes[:count]


def groups(table: pl.DataFrame, *keys: str) -> list[tuple[str, pl.DataFrame]]:
    """The first panels' worth of a table's parts, each with a title."""
    parts = table.partition_by(*keys, as_dict=True)
    titled = [(short(": ".join(map(str, key)), 44), part) for key, part in parts.items()]
    return titled[:MOST_PANELS]


def short(label: str, most: int = 30) -> str:
    return label if len(label) <= most else f"{label[: most // 2]}…{label[-most // 2 + 1 :]}"


def intervals(
    axis: Axes,
    table: pl.DataFrame,
    value: str,
    by: str,
    hue: str,
    colours: dict[str, str],
    bounds: Sequence[str] = ("low", "high"),
    *,
    dodge: bool = True,
) -> None:
    """A dot and a line for each row, with `by` down the side and `hue` side by side."""
    names = table[by].unique(maintain_order=True).to_list()
    hues = [name for name in colours if name in table[hue]]
    for turn, name in enumerate(hues):
        rows = table.filter(pl.col(hue) == name)
        y = np.array([names.index(label) for label in rows[by]], float)
        y += dodge * (turn - (len(hues) - 1) / 2) * 0.7 / len(hues)
        axis.hlines(
            y, rows[bounds[0]].to_numpy(), rows[bounds[1]].to_numpy(), colours[name], lw=1.6
        )
        axis.plot(
            rows[value].to_numpy(), y, "osD^v"[turn % 5], color=colours[name], label=name, ms=4.5
        )
    axis.set_yticks(range(len(names)), [short(name, 40) for name in names])
    axis.set_ylim(len(names) - 0.5, -0.5)
    axis.grid(axis="x", color="#e6e6e6")


def shared_legend(figure: Figure, axes: list[Axes]) -> None:
    entries: dict[str, Artist] = {}
    for axis in axes:
        handles, labels = axis.get_legend_handles_labels()
        entries |= dict(zip(labels, handles, strict=True))
        if legend := axis.get_legend():
            legend.remove()
    if entries:
        figure.legend(
            entries.values(), entries.keys(), loc="outside upper center", ncols=min(5, len(entries))
        )


def heatmap(
    axis: Axes, table: pl.DataFrame, rows: str, columns: str, value: str, **options: object
) -> None:
    """Rows and columns keep the table's order."""
    down, across = (table[name].unique(maintain_order=True).to_list() for name in (rows, columns))
    cells = (
        table.to_pandas()
        .pivot(index=rows, columns=columns, values=value)
        .reindex(down, columns=across)
    )
    labels = {
        "yticklabels": [short(str(n)) for n in down],
        "xticklabels": [short(str(n), 34) for n in across],
    }
    sns.heatmap(
        cells.astype(float),
        ax=axis,
        **(labels if max(len(down), len(across)) <= 40 else {}),
        **options,
    )
    axis.tick_params(length=0)
    axis.tick_params(axis="y", rotation=0)
    axis.set(xlabel="", ylabel="")
