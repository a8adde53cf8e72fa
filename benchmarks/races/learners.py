"""Training beside the plain way to write it."""

import warnings
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
import torch
import transformers
from common import W2V2, Bench
from costs import Run, compared, of_function, of_torch_peer
from sklearn.linear_model import RidgeCV
from sklearn.svm import SVC
from torch import Tensor, nn

from howsaid.arrays import Array
from howsaid.audio import RATE
from howsaid.audit import network
from howsaid.classify.inner import stratified_folds
from howsaid.classify.machine import Setting
from howsaid.classify.probability import couple, fit_platt
from howsaid.classify.svm import Gram
from howsaid.clips import clips_of
from howsaid.config.subjects import Training
from howsaid.hub import fetch_model
from howsaid.nets.arithmetic import best_device, fast_precision
from howsaid.nets.encoder import Encoder
from howsaid.regress.bodies import TunedBody
from howsaid.regress.loop import concordance, optimise
from howsaid.ridge import fit_ridge

TRAIN, DEV = list(range(32)), list(range(32, 35))
PROBE_EPOCHS = 10


def fine_tuning(bench: Bench) -> Iterator[dict]:
    """An epoch of all twelve blocks. The first also runs the frozen part, which later ones read."""
    model, folder = Path(fetch_model(W2V2["model"])["path"]), bench.folder("tuning")
    for corpus in ("emodb", "ravdess"):
        clips = bench.clips(corpus, layout=corpus).head(len(TRAIN + DEV))
        peer = of_torch_peer(partial(_peer_epoch, model, clips))
        for epoch in ("first", "later"):
            ours = of_function(partial(_our_epoch, model, clips, folder, epoch == "first"))
            work = f"Fine-tuning on {corpus}, {epoch} epoch, {fast_precision()}"
            yield compared(work, ours, peer, f"loss {ours.result:.2f} and {peer.result:.2f}")


def networks(bench: Bench) -> Iterator[dict]:
    """One layer. Both sides take the layers one after another."""
    ours = of_function(partial(our_networks, bench.place.cores))
    peer = of_torch_peer(plain_networks)
    yield compared("Probe networks", ours, peer, _rmses(ours.result, peer.result))


def ridge(_: Bench) -> Iterator[dict]:
    ours, peer = of_function(_our_ridge), of_function(_peer_ridge)
    yield compared("Ridge probes", ours, peer, _rmses(ours.result, peer.result))


def svm(_: Bench) -> Iterator[dict]:
    ours, peer = of_function(_our_svm), of_function(_peer_svm)
    gap = np.abs(ours.result - peer.result).mean()
    yield compared("SVM, 3000 x 1024", ours, peer, f"probabilities differ by {gap:.3f} on average")


def probe_data(width: int = 768) -> tuple[list[Array], list[Array]]:
    """Train, dev and test parts of a layer, and of 20 features that it holds under noise."""
    rng = np.random.default_rng(0)
    causes = rng.standard_normal((1500, 40))
    x = causes @ rng.standard_normal((40, width)) / 9 + rng.normal(0, 0.7, (1500, width))
    y = 0.8 * causes[:, :20] + rng.normal(0, 0.6, (1500, 20))
    return np.split(x.astype(np.float32), [1000, 1200]), np.split(y, [1000, 1200])


def our_networks(cores: int, epochs: int = PROBE_EPOCHS) -> Run:
    return partial(network.network_predictions, *probe_data(), epochs=epochs, seed=0, cores=cores)


def plain_networks(epochs: int = PROBE_EPOCHS) -> Run:
    x, y = (
        [torch.tensor(part, dtype=torch.float32, device=best_device()) for part in parts]
        for parts in probe_data()
    )

    def train(target: int) -> Tensor:
        torch.manual_seed(0)
        layers = nn.Linear(768, 768), nn.ReLU(), nn.Linear(768, 128), nn.ReLU(), nn.Linear(128, 1)
        net = nn.Sequential(*layers, nn.Flatten(0)).to(best_device())
        optimiser, best = torch.optim.Adam(net.parameters(), network.LEARNING_RATE), np.inf
        schedule = torch.optim.lr_scheduler.ReduceLROnPlateau(optimiser, factor=0.9, patience=5)
        for _ in range(epochs):
            for rows in torch.randperm(len(x[0]), device=best_device()).split(network.BATCH):
                optimiser.zero_grad()
                nn.functional.mse_loss(net(x[0][rows]), y[0][rows, target]).backward()
                optimiser.step()
            with torch.no_grad():
                schedule.step(error := nn.functional.mse_loss(net(x[1]), y[1][:, target]).item())
                if error < best:
                    best, kept = error, net(x[2])
        return kept

    return lambda: torch.stack([train(target) for target in range(20)], dim=1).cpu().numpy()


def _rmses(*predictions: Array) -> str:
    truth = probe_data()[1][2]
    return "RMSE " + " and ".join(f"{np.sqrt(np.mean((p - truth) ** 2)):.3f}" for p in predictions)


def _our_ridge() -> Run:
    x, y = probe_data()

    def run() -> Array:
        weights, intercepts = fit_ridge(x[0], y[0], x[1], y[1])
        return x[2] @ weights + intercepts

    return run


def _peer_ridge() -> Run:
    x, y = probe_data()
    model = RidgeCV(np.logspace(-1, 6, 15))
    return lambda: np.column_stack([model.fit(x[0], target).predict(x[2]) for target in y[0].T])


def _classes() -> tuple[Array, Array, Array]:
    rng = np.random.default_rng(0)
    y = rng.integers(8, size=3100)
    x = (rng.normal(size=(3100, 1024)) + 0.1 * rng.normal(size=(8, 1024))[y]).astype(np.float32)
    return x[:3000], y[:3000], x[3000:]


def _our_svm() -> Run:
    (x, y, test), setting = _classes(), Setting("rbf", "hinge", 1, balanced=False)

    def run() -> Array:
        gram = Gram(x, y, 8, "rbf")
        platt = fit_platt(gram.held_out(stratified_folds(y, 0), setting), y, 8)
        return couple(gram.fit(setting).decide(test), platt, 8)

    return run


def _peer_svm() -> Run:
    x, y, test = _classes()
    warnings.simplefilter("ignore", FutureWarning)
    return lambda: SVC(probability=True, random_state=0).fit(x, y).predict_proba(test)


def _head_and_truth(clips: pl.DataFrame) -> tuple[nn.Linear, Tensor]:
    torch.manual_seed(0)
    aroused = clips["emotion"].is_in(["anger", "happiness", "angry", "happy", "fearful"]).to_list()
    return nn.Linear(768, 1), torch.tensor(aroused).float()[:, None]


def _our_epoch(model: Path, clips: pl.DataFrame, folder: Path, first: bool) -> Run:
    settings, (head, truth) = Training(epochs=1), _head_and_truth(clips)
    encoder = Encoder(model, precision=fast_precision(), trained=12)
    body = TunedBody(encoder, clips_of(clips), folder, settings.crop_seconds, settings.step_seconds)
    parameters = body.parameters | dict(head.named_parameters())

    def forward(rows: list[int], training: bool) -> Tensor:
        return head(body.pooled(rows, training=training))

    def run() -> float:
        (saved := folder / "state.pt").unlink(missing_ok=True)
        if first:
            body.discard_frames()
        curve = optimise(forward, body.steps, parameters, truth, (TRAIN, DEV), settings, 0, saved)
        return curve[0]["loss"]

    return run


def _peer_epoch(model: Path, clips: pl.DataFrame) -> Run:
    head, truth = _head_and_truth(clips)
    encoder = transformers.Wav2Vec2Model.from_pretrained(
        model, layerdrop=0.0, apply_spec_augment=False
    )
    encoder.freeze_feature_encoder()
    extractor = transformers.AutoFeatureExtractor.from_pretrained(model)
    optimiser = torch.optim.Adam([*encoder.parameters(), *head.parameters()], 1e-4)

    def loss(rows: list[int]) -> Tensor:
        waves = [clip.samples()[: 8 * RATE] for clip in clips_of(clips[rows])]
        inputs = extractor(waves, sampling_rate=RATE, padding=True, return_tensors="pt")
        return 1 - concordance(truth[rows], head(encoder(**inputs).last_hidden_state.mean(1)))[0]

    def run() -> float:
        losses = []
        encoder.train()
        for rows in np.random.default_rng([0, 0]).permutation(TRAIN).reshape(-1, 32).tolist():
            optimiser.zero_grad()
            (value := loss(rows)).backward()
            optimiser.step()
            losses.append(value.item())
        encoder.eval()
        with torch.no_grad():
            loss(DEV)
        return float(np.mean(losses))

    return run
