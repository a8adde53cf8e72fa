"""Figures of tasks and of trained models. A painter's docstring is its caption."""

import polars as pl
import seaborn as sns
from matplotlib.ticker import MaxNLocator, PercentFormatter

from howsaid.report.results import Tables
from howsaid.report.selection import main_systems
from howsaid.report.style import (
    BLUE,
    GREY,
    ORANGE,
    RED,
    Drawn,
    Painter,
    groups,
    heatmap,
    intervals,
    panels,
    shared_legend,
)
from howsaid.systems import FINAL

_UA_BOUNDS = ("ua_low", "ua_high")


def systems(tables: Tables) -> Drawn:
    """Unweighted accuracy of each member, of each rule over all members, and of the final system,
    with 95% intervals.
    """
    data = main_systems(tables["scores"]).filter(pl.col("kind") != "oracle")
    data = data.select("system", "kind", "ua", "ua_low", "ua_high")
    figure, (axis,) = panels(1, 6.5, 0.24 * len(data) + 0.8)
    colours = {"final": RED, "member": GREY, "fusion": BLUE}
    intervals(axis, data, "ua", "system", "kind", colours, _UA_BOUNDS, dodge=False)
    axis.xaxis.set_major_formatter(PercentFormatter(1, 0))
    axis.set_xlabel("unweighted accuracy")
    shared_legend(figure, [axis])
    return Drawn(figure, data)


def confusion(tables: Tables) -> Drawn:
    """The final system's answers, in percent of each true class."""
    final = tables["predictions"].filter(system=FINAL)
    classes = pl.DataFrame(
        {"prediction": [name[2:] for name in final.columns if name.startswith("p_")]}
    )
    data = (
        final.select("truth")
        .unique()
        .join(classes, how="cross")
        .join(
            final.group_by("truth", "prediction").len("clips"),
            on=["truth", "prediction"],
            how="left",
        )
        .fill_null(0)
        .with_columns(percent=100 * pl.col("clips") / pl.sum("clips").over("truth"))
        .sort("truth", "prediction")
    )
    side = min(11, 2.4 + 0.28 * len(classes))
    figure, (axis,) = panels(1, side + 0.6, side - 0.4)
    marks = {"annot": len(classes) <= 30, "fmt": ".0f", "annot_kws": {"size": 7}}
    heatmap(axis, data, "truth", "prediction", "percent", cmap="Blues", vmin=0, vmax=100, **marks)
    for text in axis.texts:
        text.set_visible(text.get_text() != "0")
    axis.set(xlabel="predicted", ylabel="true")
    return Drawn(figure, data)


def uncertainty(tables: Tables) -> Drawn:
    """Uncertainty of right and of wrong answers. The larger Cohen's d, the more it says (the
    ensemble paper's Figure 1).
    """
    scores = tables["scores"].filter(pl.col("kind").is_in(["member", FINAL]))
    right = (
        pl.when(pl.col("truth") == pl.col("prediction"))
        .then(pl.lit("right"))
        .otherwise(pl.lit("wrong"))
    )
    data = tables["predictions"].filter(pl.col("system").is_in(scores["system"].to_list()))
    data = data.select("system", "uncertainty", answer=right)
    figure, axes = panels(len(scores), 2.6, 2.0)
    for axis, (system, d) in zip(
        axes, scores.select("system", "cohens_d").iter_rows(), strict=True
    ):
        for answer, colour in (("right", BLUE), ("wrong", ORANGE)):
            values = data.filter(system=system, answer=answer)["uncertainty"].to_numpy()
            sns.histplot(
                x=values,
                bins=20,
                binrange=(0, 1),
                color=colour,
                label=answer,
                element="step",
                alpha=0.4,
                ax=axis,
            )
        axis.set(
            title=system if d is None else f"{system}, d = {d:.2f}",
            xlabel="uncertainty",
            ylabel="clips",
            xlim=(0, 1),
        )
        axis.yaxis.set_major_locator(MaxNLocator(5, integer=True))
    shared_legend(figure, axes)
    return Drawn(figure, data)


def trust(tables: Tables) -> Drawn:
    """Left: accuracy against confidence, in bins of five or more clips; the diagonal is perfect
    calibration. Right: the error when only the most confident answers are given.
    """
    reliability, risk = tables["reliability"], tables["risk_coverage"]
    figure, (left, right) = panels(2, 3.4, 2.9)
    order = risk["system"].unique(maintain_order=True).to_list()
    lines = {"hue": "system", "hue_order": order, "errorbar": None}
    left.plot([0, 1], [0, 1], ":", color=GREY)
    if len(full := reliability.filter(pl.col("clips") >= 5)):
        sns.lineplot(full.to_pandas(), x="confidence", y="accuracy", marker="o", ax=left, **lines)
    sns.lineplot(risk.to_pandas(), x="answered", y="risk", ax=right, **lines)
    right.set(xlabel="share of clips answered", ylabel="error among them")
    shared_legend(figure, [left, right])
    return Drawn(figure, pl.concat([reliability, risk], how="diagonal"))


def layers(tables: Tables) -> Drawn | None:
    """Accuracy of a linear classifier on each layer's mean, on inner folds of the training data.
    The band is the range over outer folds.
    """
    data = tables["layers"]
    if data.is_empty():
        return None
    figure, (axis,) = panels(1, 5, 2.8)
    sns.lineplot(
        data.to_pandas(),
        x="layer",
        y="ua",
        hue="feature",
        marker="o",
        errorbar=("pi", 100),
        ax=axis,
    )
    axis.xaxis.set_major_locator(MaxNLocator(integer=True))
    axis.yaxis.set_major_formatter(PercentFormatter(1, 0))
    axis.set_ylabel("unweighted accuracy")
    shared_legend(figure, [axis])
    return Drawn(figure, data)


def speakers(tables: Tables) -> Drawn | None:
    """For each test speaker: the final system's accuracy, and how often its prediction set holds
    the true class.
    """
    data = tables["groups"].filter(system=FINAL, by="speaker").sort("wa", "group")
    if len(data) < 2:
        return None
    figure, (axis,) = panels(1, min(9, 3 + 0.18 * len(data)), 2.8)
    axis.plot(data["wa"].to_numpy(), "o", color=BLUE, label="accuracy")
    axis.plot(
        data["coverage"].to_numpy(), "s", color=ORANGE, label="coverage of the set", mfc="none"
    )
    named = len(data) <= 50
    axis.set_xticks(
        range(len(data) * named), data["group"].str.head(16).to_list() * named, rotation=90
    )
    axis.yaxis.set_major_formatter(PercentFormatter(1, 0))
    axis.set(xlabel="speaker", ylim=(0, 1.04))
    shared_legend(figure, [axis])
    return Drawn(figure, data)


def tasks(tables: Tables) -> Drawn | None:
    """Unweighted accuracy of each task's final system and of its best member, with 95%
    intervals.
    """
    scores = tables["scores"]
    if scores["task"].n_unique() < 2:
        return None
    best = (pl.col("system") == pl.col("best_member").first().over("task")).fill_null(False)
    kind = pl.col("kind").replace("member", "best member")
    data = scores.filter(best | (pl.col("system") == FINAL))
    data = data.select("task", "system", kind, "ua", "ua_low", "ua_high", "protocol")
    figure, (axis,) = panels(1, 6.5, 0.2 * len(data) + 0.8)
    intervals(axis, data, "ua", "task", "kind", {FINAL: RED, "best member": GREY}, _UA_BOUNDS)
    axis.xaxis.set_major_formatter(PercentFormatter(1, 0))
    axis.set_xlabel("unweighted accuracy")
    shared_legend(figure, [axis])
    return Drawn(figure, data)


def wins(tables: Tables) -> Drawn | None:
    """How often a rule's UA or WA is above the best single member's, over all tasks and subsets of
    members.
    """
    data = tables["wins"].with_columns(share=pl.col("wins") / pl.col("comparisons"))
    if data.is_empty():
        return None
    figure, (axis,) = panels(1, 5, 2.3)
    bars = axis.bar(data["rule"].to_list(), data["share"].to_numpy(), color=BLUE)
    axis.bar_label(
        bars, [f"{won}/{of}" for won, of in data.select("wins", "comparisons").iter_rows()]
    )
    axis.yaxis.set_major_formatter(PercentFormatter(1, 0))
    axis.set(ylabel="wins", ylim=(0, 1.08))
    return Drawn(figure, data)


def training(tables: Tables) -> Drawn:
    """CCC on the dev clips after each epoch, with the kept epoch dotted; then test predictions
    against their labels.
    """
    curve, outputs = tables["curve"], groups(tables["predictions"], "output")
    figure, (first, *others) = panels(1 + len(outputs), 2.7, 2.5, columns=4)
    sns.lineplot(curve.to_pandas(), x="epoch", y="dev_ccc", hue="output", marker="o", ax=first)
    first.axvline(curve.filter("kept")["epoch"][0], color=GREY, ls=":")
    first.xaxis.set_major_locator(MaxNLocator(integer=True))
    first.set_ylabel("CCC on dev")
    first.legend(title=None)
    for axis, (title, rows) in zip(others, outputs, strict=True):
        sns.scatterplot(
            rows.to_pandas(),
            x="truth",
            y="prediction",
            s=12,
            alpha=0.6,
            color=GREY,
            rasterized=True,
            ax=axis,
        )
        axis.axline((rows["truth"][0],) * 2, slope=1, color="black", ls=":")
        axis.set(title=title, xlabel="label")
    return Drawn(figure, pl.concat([curve, tables["predictions"]], how="diagonal"))


SUMMARY: list[Painter] = [tasks, wins]
TASK: list[Painter] = [systems, confusion, uncertainty, trust, layers, speakers]
MODEL: list[Painter] = [training]
