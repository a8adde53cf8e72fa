"""The 88 functionals of eGeMAPS v02, by openSMILE."""

from collections.abc import Callable

import numpy as np
import opensmile

from howsaid.audio import RATE, Samples, fit_range

_PITCH = "F0semitoneFrom27.5Hz_sma3nz_amean"


def make() -> Callable[[list[Samples]], list[dict[str, float]]]:
    smile = opensmile.Smile(opensmile.FeatureSet.eGeMAPSv02, opensmile.FeatureLevel.Functionals)
    voiced_only = [name for name in smile.feature_names if "_sma3nz" in name and "UV" not in name]

    def describe(clip: Samples) -> dict[str, float]:
        # openSMILE casts to 16 bits without a check: a sample of 1.0 would wrap around.
        values = smile(fit_range(clip), RATE).ravel().astype(float)
        row = dict(zip(smile.feature_names, values, strict=True))
        if row[_PITCH] == 0:  # It reports 0 for what an unvoiced clip leaves undefined.
            row |= dict.fromkeys(voiced_only, np.nan)
        return {name: value if np.isfinite(value) else np.nan for name, value in row.items()}

    return lambda clips: [describe(clip) for clip in clips]
