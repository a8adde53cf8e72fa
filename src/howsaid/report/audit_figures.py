"""Figures of an audit. A painter is named for its table; its docstring is its caption."""

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from howsaid.report.results import Tables
from howsaid.report.selection import overall, telling
from howsaid.report.style import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    POLARITY,
    SKY,
    Drawn,
    Painter,
    groups,
    heatmap,
    intervals,
    panels,
    shared_legend,
    short,
)

_WRITTEN = {"annot": True, "cbar": False}
_SHARES = {"cmap": "Blues", "vmin": 0, "vmax": 1}


def reliance(tables: Tables) -> Drawn:
    """Shares of each output's variance on the grid, within a voice. The lines are the 95% intervals
    of words and of tone.
    """
    data = overall(tables["reliance"])
    figure, (axis,) = panels(1, 6.5, 0.32 * len(data) + 0.7)
    y, left = np.arange(len(data)), np.zeros(len(data))
    for share, colour in (("words", ORANGE), ("interaction", "#d9d9d9"), ("tone", SKY)):
        widths = data[share].fill_null(0).to_numpy()
        bars = axis.barh(y, widths, 0.75, left, color=colour, label=share)
        axis.bar_label(bars, [f"{w:.0%}" if w >= 0.07 else "" for w in widths], label_type="center")
        left = left + widths
    axis.hlines(
        y + 0.27, data["words_low"].to_numpy(), data["words_high"].to_numpy(), "black", lw=1
    )
    axis.hlines(
        y - 0.27, 1 - data["tone_high"].to_numpy(), 1 - data["tone_low"].to_numpy(), "black", lw=1
    )
    axis.set_yticks(
        y, [short(f"{s}: {o}", 44) for s, o in data.select("subject", "output").iter_rows()]
    )
    axis.set(xlim=(0, 1), ylim=(len(data) - 0.5, -0.5), xlabel="share of variance")
    axis.xaxis.set_major_formatter(PercentFormatter(1, 0))
    shared_legend(figure, [axis])
    return Drawn(figure, data)


def resynthesis(tables: Tables) -> Drawn:
    """Scores against the original labels, with 95% intervals. Re-synthesised speech keeps the words
    alone; wordless speech keeps pitch, loudness and timing. Shuffled labels stay left of the dotted
    line (the probing paper's Table 1).
    """
    data = tables["resynthesis"]
    parts = groups(data, "output", "metric")
    figure, axes = panels(len(parts), 3.4, 0.5 * data["subject"].n_unique() + 0.9)
    for axis, (title, rows) in zip(axes, parts, strict=True):
        colours = {"original": GREEN, "resynthesised": ORANGE, "wordless": BLUE}
        intervals(axis, rows, "score", "subject", "condition", colours)
        axis.axvline(np.max(rows["floor"].to_numpy()), color=GREY, ls=":")
        axis.set_title(title)
    shared_legend(figure, axes)
    return Drawn(figure, data)


def checklist(tables: Tables) -> Drawn:
    """Predictions for spoken sentences, by the sentiment of their key word: the mean with its 95%
    interval over words, and paler, the range of 90% of predictions (the probing paper's Figure 1).
    For a classifier, the two classes that the words move most.
    """
    data = telling(tables["checklist"], tables)
    parts = groups(data, "subject", "output")
    figure, axes = panels(len(parts), 3.5, 2.3, columns=3 if data["output"].n_unique() == 3 else 2)
    pale = {polarity: f"{colour}40" for polarity, colour in POLARITY.items()}
    for axis, (title, rows) in zip(axes, parts, strict=True):
        intervals(axis, rows, "mean", "test", "polarity", pale, ("spread_low", "spread_high"))
        intervals(axis, rows, "mean", "test", "polarity", POLARITY)
        axis.set_title(title)
    shared_legend(figure, axes)
    return Drawn(figure, data)


def grid(tables: Tables) -> Drawn:
    """The mean prediction for the words' sentiment (columns) in each tone (rows). Columns that
    differ show the words at work; rows, the tone. Each panel has its own colour scale.
    """
    data = telling(tables["grid"], tables)
    parts = groups(data, "subject", "output")
    figure, axes = panels(len(parts), 4.2, 0.2 * data["tone"].n_unique() + 0.8, columns=2)
    for axis, (title, rows) in zip(axes, parts, strict=True):
        heatmap(axis, rows, "tone", "polarity", "mean", cmap="cividis", fmt=".2f", **_WRITTEN)
        axis.set_title(title)
    return Drawn(figure, data)


def layers(tables: Tables) -> Drawn:
    """R² of each layer's probe on unseen speakers; 0 or less is white, and grey marks a feature
    that does not vary. D is what the clip's length alone gives, and C the best layer on the
    control task.
    """
    table = tables["layers"].with_columns(pl.col("layer").cast(pl.String))
    best = table.group_by("subject", "feature", "probe", maintain_order=True).agg(pl.max("r2"))
    floors = best.filter(pl.col("probe").is_in(["duration", "control"]))
    floors = floors.select(
        "subject",
        "feature",
        "r2",
        layer=pl.col("probe").replace({"duration": "D", "control": "C"}),
    )
    parts = groups(table.filter(pl.col("probe").is_in(["ridge", "network"])), "subject", "probe")
    figure, axes = _layer_panels(len(parts), table)
    for axis, (title, rows) in zip(axes, parts, strict=True):
        cells = pl.concat([rows, floors.filter(subject=rows["subject"][0])], how="diagonal")
        axis.set_facecolor("#cccccc")
        heatmap(axis, cells, "feature", "layer", "r2", **_SHARES)
        axis.set(title=title, xlabel="layer")
    return Drawn(figure, tables["layers"])


def _layer_panels(count: int, table: pl.DataFrame) -> tuple[Figure, list[Axes]]:
    """Panels with room for each layer's number and each feature's name."""
    width = 2.6 + 0.21 * table["layer"].n_unique()
    return panels(count, width, 0.17 * table["feature"].n_unique() + 0.9, columns=2)


def ratios(tables: Tables) -> Drawn:
    """One subject's probe RMSE in percent of another's. Under 100, the first holds more of the
    feature; a dot marks a 95% interval that excludes 100 (the probing paper's Figure 2).
    """
    data = tables["ratios"]
    parts = groups(
        data.with_columns(pair=pl.col("subject") + " / " + pl.col("baseline")), "pair", "probe"
    )
    figure, axes = _layer_panels(len(parts), data)
    for axis, (title, rows) in zip(axes, parts, strict=True):
        heatmap(axis, rows, "feature", "layer", "ratio", cmap="RdBu_r", vmin=70, vmax=130)
        features = rows["feature"].unique(maintain_order=True).to_list()
        clear = rows.filter((pl.col("low") > 100.5) | (pl.col("high") < 99.5))
        axis.plot(
            clear["layer"].to_numpy() + 0.5,
            [features.index(f) + 0.5 for f in clear["feature"]],
            "k.",
            ms=6,
            mec="white",
            mew=0.5,
        )
        axis.set(title=title, xlabel="layer")
    return Drawn(figure, data)


def erasure(tables: Tables) -> Drawn:
    """The effect of sentiment (positive less negative) and of negation (negated less plain) on
    sentences that the eraser never saw: as the subject is, after LEACE, and after removing as many
    random directions.
    """
    data = telling(tables["erasure"].filter(measure="effect"), tables)
    named = data.with_columns(name=pl.col("subject") + ": " + pl.col("output"))
    parts = groups(named, "concept")
    figure, axes = panels(len(parts), 3.6, 0.42 * named["name"].n_unique() + 0.8, share=True)
    for axis, (title, rows) in zip(axes, parts, strict=True):
        intervals(
            axis, rows, "value", "name", "method", {"none": GREEN, "leace": ORANGE, "random": GREY}
        )
        axis.axvline(0, color="black", lw=0.6)
        axis.set(title=title, xlabel="effect on the output")
    shared_legend(figure, axes)
    return Drawn(figure, data)


def follows(tables: Tables) -> Drawn:
    """Where words and tone conflict and the members disagree: how often each rule gives each
    member's answer.
    """
    data = tables["follows"].filter(condition="conflict")
    parts = groups(
        data.with_columns(task=pl.col("subject").str.split("/").list.first()).unique(
            ["task", "rule", "member"], keep="first", maintain_order=True
        ),
        "task",
    )
    figure, axes = panels(len(parts), 1.5 + 0.7 * data["member"].n_unique(), 2.6)
    for axis, (title, rows) in zip(axes, parts, strict=True):
        heatmap(axis, rows, "rule", "member", "share", fmt=".0%", **_SHARES, **_WRITTEN)
        axis.set_title(title)
    return Drawn(figure, data)


AUDIT: list[Painter] = [reliance, resynthesis, checklist, grid, layers, ratios, erasure, follows]
