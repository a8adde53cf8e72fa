import numpy as np
import polars as pl
import pytest
import torch
import transformers as hf
from checkpoints import prepared
from polars.testing import assert_frame_equal
from sounds import clip_set, write_corpus

from howsaid import audio, embed, metrics, predict
from howsaid.config.subjects import Model
from howsaid.corpora.prepare import prepare
from howsaid.downloads import download
from howsaid.hub import fetch_model
from howsaid.nets.checkpoint import read_weights
from howsaid.nets.encoder import Encoder
from howsaid.regress import loop
from howsaid.store import Workplace
from howsaid.subjects.checkpoint import import_checkpoint
from howsaid.subjects.learn import learn_model


@pytest.fixture
def learn(tmp_path, place, tiny_encoder):
    clips = clip_set(write_corpus(tmp_path, takes=5), place)
    spec = {
        "kind": "encoder",
        "model": fetch_model(str(tiny_encoder)),
        "precision": "exact",
        "depth": None,
    }

    def run(name, change=lambda table: table, precision="exact", **settings):
        model = Model(encoder="e", corpus="c", targets="arousal", batch_size=8, **settings)
        split = change(prepare(model, {"c": clips}, 0))
        own = Workplace(tmp_path / f"store-{name}", 1)
        curve, predicted = learn_model(
            model, split, spec | {"precision": precision}, tmp_path / name, 0, own
        )
        return curve, predicted, split

    return run


def test_accumulated_gradients_are_those_of_the_whole_batch():
    torch.manual_seed(0)
    x, truth, weight = torch.randn(9, 4), torch.randn(9, 2), torch.randn(4, 2, requires_grad=True)
    parts = [[0, 1, 2, 3], [4], [5, 6, 7, 8]]

    def forward(rows, _):
        return torch.nn.functional.dropout(x[rows], 0.3) @ weight

    loss = loop.backward(forward, parts, truth, 7)
    outputs = torch.cat(
        [(torch.manual_seed(7 + n), forward(part, True))[1] for n, part in enumerate(parts)]
    )
    expected = torch.autograd.grad(1 - loop.concordance(truth, outputs).mean(), weight)[0]
    torch.testing.assert_close(weight.grad, expected)
    by_column = [metrics.ccc(truth[:, n].numpy(), outputs[:, n].detach().numpy()) for n in range(2)]
    assert loss == pytest.approx(1 - np.mean(by_column), abs=1e-6)


@pytest.mark.parametrize("precision", ["exact", "bfloat16"])
def test_fine_tuning_learns_and_moves_only_the_chosen_blocks(
    learn, tmp_path, tiny_encoder, precision
):
    settings = {
        "train": "transformer",
        "blocks": 2,
        "head_init": "random",
        "learning_rate": 3e-3,
        "epochs": 12,
    }
    curve, _, split = learn("tuned", precision=precision, **settings)
    assert curve["train_loss"][-1] < 0.5 * curve["train_loss"][0]
    assert curve.filter("kept")["dev_ccc"][0] == curve["dev_ccc"].max()
    dev = split.filter(part="dev")
    saved = predict(tmp_path / "tuned", dev["audio_path"].to_list(), cores=1)["arousal"]
    assert metrics.ccc(dev["arousal"].to_numpy(), saved.to_numpy()) == pytest.approx(
        curve["dev_ccc"].max(), abs=0.01
    )
    before, after = read_weights(tiny_encoder), read_weights(tmp_path / "tuned/encoders/tuned")
    moved = {name.split(".")[2] for name in after if not torch.equal(before[name], after[name])}
    assert moved == {"1", "2"}


def test_a_killed_training_resumes_to_the_same_model(learn, monkeypatch):
    settings = {"train": "transformer", "epochs": 2, "step_seconds": 2}
    whole = learn("whole", **settings)
    monkeypatch.setattr(loop, "SAVE_SECONDS", -1)
    real_save, real_frames, steps = loop._save, Encoder.frames, []

    def save_and_die(state, path):
        real_save(state, path)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):  # noqa: PT012
        patch.setattr(loop, "_save", save_and_die)
        learn("killed", **settings)
    monkeypatch.setattr(
        Encoder, "frames", lambda self, clips: (steps.extend(clips), real_frames(self, clips))[1]
    )
    resumed = learn("killed", **settings)
    assert len(steps) == len(resumed[1])  # Only the test clips pass the frozen part again.
    for first, second in zip(whole[:2], resumed[:2], strict=True):
        assert_frame_equal(first, second, check_exact=True)


def test_test_labels_do_not_reach_the_model(learn):
    wild = pl.when(pl.col("part") == "test").then(99).otherwise("arousal")
    assert_frame_equal(learn("a")[1], learn("b", lambda table: table.with_columns(arousal=wild))[1])


def test_a_trained_model_is_another_studys_checkpoint_and_transformers_reads_it(learn, tmp_path):
    _, predicted, split = learn("tuned", train="transformer", epochs=1)
    import_checkpoint(
        download("model", str(tmp_path / "tuned")), None, "exact", tmp_path / "copy", tmp_path
    )
    files = split.filter(part="test")["audio_path"].to_list()
    np.testing.assert_allclose(
        predict(tmp_path / "copy", files, cores=1)["arousal"], predicted["arousal"], atol=1e-5
    )
    folder = tmp_path / "copy/encoders/tuned"
    with torch.no_grad():
        expected = hf.AutoModel.from_pretrained(folder)(
            prepared(audio.read(files[0]))
        ).last_hidden_state.mean(1)
    np.testing.assert_allclose(
        embed(folder, files[0], precision="exact")["mean_out"], expected, atol=1e-4
    )
