"""What a classifier sees of a feature. Every statistic here is fitted on training clips."""

from typing import NamedTuple

import numpy as np
from sklearn.impute import SimpleImputer

from howsaid.arrays import ALL, Array, Blocks, Fitted


class Source(NamedTuple):
    """A feature for some clips: its kind, its stored columns, and its blocks."""

    kind: str
    columns: list[str]
    blocks: Blocks


class Scaler(Fitted):
    centre: Array
    gain: Array

    @classmethod
    def fit(cls, x: Array) -> "Scaler":
        centre = x.mean(0, dtype=float)
        spread = np.sqrt(np.square(x - centre.astype(x.dtype)).mean(0, dtype=float))
        varies = spread > 1e-6 * np.abs(centre) + 1e-12
        gain = varies / np.where(varies, spread, 1)
        return cls(centre=centre.astype(np.float32), gain=gain.astype(np.float32))

    def __call__(self, x: Array) -> Array:
        return (x - self.centre) * self.gain


class NumbersView(Fitted):
    """Single numbers: the training median where undefined, with any derived ones, standardised."""

    medians: Array
    derived: Array  # (columns, derived): linear in the columns.
    scaler: Scaler
    bound: float | None

    @classmethod
    def fit(cls, source: Source, *, bound: float | None = None) -> "NumbersView":
        imputer = SimpleImputer(strategy="median", keep_empty_features=True)
        x = imputer.fit_transform(source.blocks(ALL))
        derived = _praat_derived(x, source.columns) if source.kind == "praat" else x[:0].T
        scaler = Scaler.fit(np.hstack([x, x @ derived]))
        return cls(medians=imputer.statistics_, derived=derived, scaler=scaler, bound=bound)

    def __call__(self, blocks: Blocks) -> Array:
        x = blocks(ALL)
        x = np.where(np.isnan(x), self.medians, x)
        x = self.scaler(np.hstack([x, x @ self.derived])).astype(np.float32)
        return x if self.bound is None else np.clip(x, -self.bound, self.bound)


class LayersView(Fitted):
    """Means of standardised layers, side by side and standardised again.

    Neighbouring layers are averaged into three bands at most for each pooling, so the width does
    not grow with the encoder's depth.
    """

    bands: list[dict[str, Scaler]]
    scaler: Scaler

    @classmethod
    def fit(cls, source: Source, layers: list[str], poolings: list[str]) -> "LayersView":
        bands = np.array_split(layers, min(3, len(layers)))
        names = [[f"{pooling}_{layer}" for layer in band] for pooling in poolings for band in bands]
        scalers = [{name: Scaler.fit(source.blocks(name)) for name in group} for group in names]
        return cls(bands=scalers, scaler=Scaler.fit(_summed(scalers, source.blocks)))

    def __call__(self, blocks: Blocks) -> Array:
        return self.scaler(_summed(self.bands, blocks))


def _summed(bands: list[dict[str, Scaler]], blocks: Blocks) -> Array:
    sums = [sum(scaler(blocks(name)) for name, scaler in group.items()) for group in bands]
    return np.hstack([np.asarray(total) for total in sums])


def _praat_derived(x: Array, columns: list[str]) -> Array:
    """Two principal components of the jitter and shimmer values, and pF, up to their offsets."""
    scaler = Scaler.fit(x)
    rough = [index for index, name in enumerate(columns) if name.startswith(("jitter", "shimmer"))]
    medians = [columns.index(f"f{n}_median") for n in range(1, 5)]
    z = scaler(x)[:, rough].astype(float)
    derived = np.zeros((len(columns), 3), np.float32)
    derived[rough, :2] = np.linalg.eigh(z.T @ z)[1][:, :-3:-1]
    derived[medians, 2] = 1 / 4
    return derived * scaler.gain[:, None]
