from types import SimpleNamespace

import numpy as np
import polars as pl
import pytest
import torch
from sounds import clip_set, paper_clips, write_corpus

from howsaid.audit import network
from howsaid.audit.erasure import fit_erasers
from howsaid.audit.layer_scores import layer_scores, rmse_ratios
from howsaid.audit.layers import probe_errors
from howsaid.audit.targets import probe_targets
from howsaid.config.audits import Layers


def test_probes_find_a_feature_where_it_was_planted():
    rng = np.random.default_rng(0)
    pitch, seconds = rng.normal(200, 30, 400), rng.uniform(1, 5, 400)
    targets = paper_clips(40, 10, 1).with_columns(
        part=np.repeat(["train", "dev", "test"], [240, 60, 100]),
        audio_seconds=seconds,
        acoustic_pitch=pl.Series(np.where(np.arange(400) % 50, pitch, np.nan)).fill_nan(None),
        linguistic_words=2 * seconds,
        linguistic_negations=0.0,
    )

    def errors(subject, noise):
        blocks = {f"mean_{n}": rng.normal(size=(400, 10)).astype(np.float32) for n in range(2)}
        blocks["mean_1"][:, 0] = pitch + rng.normal(0, noise, 400)
        features = SimpleNamespace(columns=lambda: list(blocks), block=blocks.get)
        return probe_errors(subject, features, targets, Layers(), seed=0, cores=1)

    both = pl.concat([errors("sharp", 5), errors("blunt", 10)])
    scores = layer_scores(both).filter(subject="sharp")
    r2 = {(row["feature"], row["probe"], row["layer"]): row["r2"] for row in scores.to_dicts()}
    assert r2["pitch", "ridge", 1] > 0.95
    assert max(r2["pitch", "ridge", 0], r2["pitch", "control", 1], r2["words", "ridge", 1]) < 0.05
    assert r2["words", "duration", 1] > 0.99
    assert scores.filter(feature="pitch", probe="ridge", layer=1)["rmse"][0] == pytest.approx(
        5, rel=0.2
    )
    assert scores.filter(feature="negations").select("rmse", "status").unique().rows() == [
        (None, "does not vary")
    ]
    ratio = (
        rmse_ratios(both, targets.filter(part="test"), 0)
        .filter(feature="pitch", layer=1)
        .row(0, named=True)
    )
    assert ratio["low"] < 53 < ratio["high"] < 100


def test_the_networks_equal_a_plain_pytorch_loop_each():
    rng = np.random.default_rng(0)
    x = [rng.normal(size=(clips, 6)).astype(np.float32) for clips in (150, 40, 30)]
    y = [
        np.column_stack([part[:, 0] * part[:, 1], rng.normal(size=len(part))]).astype(np.float32)
        for part in x
    ]
    inputs, truth = ([torch.from_numpy(part) for part in parts] for parts in (x, y))

    def plain(target):
        layers = [torch.nn.Linear(*sizes) for sizes in ((6, 768), (768, 128), (128, 1))]
        start = iter(network.starting_weights(6, 0))
        for layer in layers:
            layer.weight.data, layer.bias.data = next(start).T.contiguous(), next(start)[0]
        net = torch.nn.Sequential(
            layers[0], torch.nn.ReLU(), layers[1], torch.nn.ReLU(), layers[2], torch.nn.Flatten(0)
        )
        optimiser, order, results = (
            torch.optim.Adam(net.parameters(), 1e-4),
            np.random.default_rng(0),
            [],
        )
        schedule = torch.optim.lr_scheduler.ReduceLROnPlateau(
            optimiser, factor=0.9, patience=5, threshold=0
        )
        for _ in range(25):
            for rows in torch.from_numpy(order.permutation(150)).split(64):
                optimiser.zero_grad()
                torch.nn.functional.mse_loss(
                    net(inputs[0][rows]), truth[0][rows, target]
                ).backward()
                optimiser.step()
            with torch.no_grad():
                results.append(
                    (
                        torch.nn.functional.mse_loss(net(inputs[1]), truth[1][:, target]).item(),
                        net(inputs[2]),
                    )
                )
            schedule.step(results[-1][0])
        return min(results, key=lambda result: result[0])[1]

    expected = torch.stack([plain(0), plain(1)], dim=1)
    np.testing.assert_allclose(
        network.network_predictions(x, y, epochs=25, seed=0, cores=1), expected, atol=0.01
    )
    with torch.no_grad():  # As a GPU trains them: all in the same products.
        together = network._train(inputs, [part.T[..., None] for part in truth], 25, 0)
    np.testing.assert_allclose(together[..., 0].T, expected, atol=0.01)


@pytest.mark.parametrize(("sentences", "linguistic"), [(45, True), (2, False)])
def test_no_speaker_or_sentence_is_on_two_sides(tmp_path, place, sentences, linguistic):
    clips = clip_set(write_corpus(tmp_path, speakers=8, takes=5, seconds=0.2), place)
    clips = clips.with_columns(
        probed=True, text=pl.format("Number {}!", pl.int_range(pl.len()) % sentences)
    )
    targets = probe_targets(
        clips, clips.select("text", linguistic_nouns=pl.int_range(pl.len())), 0, place
    )
    assert ("linguistic_nouns" in targets) == linguistic
    for column in ["speaker"] + ["text"] * linguistic:
        assert targets.group_by(column).agg(pl.n_unique("part"))["part"].max() == 1
    assert targets["acoustic_duration"].to_list() == targets["audio_seconds"].to_list()


def test_an_eraser_leaves_no_linear_trace_of_its_concept_and_keeps_the_rest():
    rng = np.random.default_rng(0)
    concept, other = rng.integers(0, 2, (2, 2000, 1))
    x = (
        rng.normal(size=(2000, 20)) + concept * rng.normal(size=20) + other * rng.normal(size=20)
    ) * np.logspace(-3, 3, 20)
    erased = fit_erasers(x, concept, x, rng)[0](x)

    def explained(label):
        design = np.column_stack([erased / erased.std(0), np.ones(2000)])
        return (
            1 - (label - design @ np.linalg.lstsq(design, label, rcond=1e-4)[0]).var() / label.var()
        )

    assert explained(concept) < 1e-6
    assert explained(other) > 0.7


def test_a_column_that_varies_only_in_the_corpus_does_not_swamp_the_others():
    rng = np.random.default_rng(0)
    concept, corpus = rng.integers(0, 2, (100, 1)), rng.normal(size=(500, 20))
    suite = (rng.normal(size=(100, 20)) + concept) * np.array([1e-4, *[1] * 19])
    for eraser in fit_erasers(suite, concept, corpus, rng):
        assert np.var(eraser(corpus) - corpus) < 0.15
