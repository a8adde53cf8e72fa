"""What a classifier sees of a feature. Every statistic here is fitted on training clips."""

from typing import NamedTuple, Self

import numpy as np

from howsaid.arrays import ALL, Array, Blocks, Fitted
from howsaid.classify.machine import chunks


class Source(NamedTuple):
    """A feature for some clips: its kind, its stored columns, and its blocks."""

    kind: str
    columns: list[str]
    blocks: Blocks


class Scaler(Fitted):
    centre: Array
    gain: Array

    @classmethod
    def fit(cls, x: Array) -> Self:
        centre = x.mean(0, dtype=float)
        deviations = (x[chunk] - centre.astype(x.dtype) for chunk in chunks(len(x)))
        spread = np.sqrt(sum(np.square(part).sum(0, dtype=float) for part in deviations) / len(x))
        varies = spread > 1e-6 * np.abs(centre) + 1e-12
        gain = varies / np.where(varies, spread, 1)
        return cls(centre=centre.astype(np.float32), gain=gain.astype(np.float32))

    def __call__(self, x: Array, *, out: Array | None = None) -> Array:
        centred = np.subtract(x, self.centre, out=out)
        return np.multiply(centred, self.gain, out=centred)


class NumbersView(Fitted):
    """Single numbers: the training median where undefined, with any derived ones, standardised."""

    medians: Array
    derived: Array  # (columns, derived): linear in the columns.
    scaler: Scaler
    bound: float | None

    @classmethod
    def fit(cls, source: Source, *, bound: float | None = None) -> tuple[Self, Array]:
        """The view, and the training clips in it."""
        from sklearn.impute import SimpleImputer  # A second to import, which prediction is spared.

        imputer = SimpleImputer(strategy="median", keep_empty_features=True)
        x = imputer.fit_transform(source.blocks(ALL))
        derived = _praat_derived(x, source.columns) if source.kind == "praat" else x[:0].T
        scaler = Scaler.fit(np.hstack([x, x @ derived]))
        view = cls(medians=imputer.statistics_, derived=derived, scaler=scaler, bound=bound)
        return view, view(source.blocks)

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
    def fit(cls, source: Source, layers: list[str], poolings: list[str]) -> tuple[Self, Array]:
        """The view, and the training clips in it. Each layer is read once."""
        runs = np.array_split(layers, min(3, len(layers)))
        names = [[f"{pooling}_{layer}" for layer in run] for pooling in poolings for run in runs]
        scalers = {}

        def standardised(name: str) -> Array:
            block = source.blocks(name)
            scalers[name] = Scaler.fit(block)
            return scalers[name](block)

        x = _summed(names, standardised)
        bands = [{name: scalers[name] for name in band} for band in names]
        view = cls(bands=bands, scaler=Scaler.fit(x))
        return view, view.scaler(x, out=x)

    def __call__(self, blocks: Blocks) -> Array:
        scalers = {name: scaler for band in self.bands for name, scaler in band.items()}
        x = _summed([list(band) for band in self.bands], lambda name: scalers[name](blocks(name)))
        return self.scaler(x, out=x)


def _summed(bands: list[list[str]], blocks: Blocks) -> Array:
    """Each band's sum, side by side, in the one large array that a fit holds."""
    sums = np.empty(0)
    for index, band in enumerate(bands):
        for block in map(blocks, band):
            if not sums.size:
                sums = np.zeros((len(block), len(bands), block.shape[1]), np.float32)
            sums[:, index] += block
    return sums.reshape(len(sums), -1)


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
