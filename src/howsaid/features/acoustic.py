"""The probing paper's eight acoustic features, from ComParE 2016's low-level descriptors."""

from collections.abc import Callable

import numpy as np
import opensmile
from scipy.special import entr

from howsaid.audio import RATE, Samples, fit_range


def make() -> Callable[[list[Samples]], list[dict[str, float]]]:
    smile = opensmile.Smile(
        opensmile.FeatureSet.ComParE_2016, opensmile.FeatureLevel.LowLevelDescriptors
    )

    def describe(clip: Samples) -> dict[str, float]:
        frames = dict(zip(smile.feature_names, smile(fit_range(clip), RATE)[0], strict=True))
        voiced = frames["F0final_sma"] > 0
        energy = frames["pcm_RMSenergy_sma"].astype(float)

        def while_voiced(name: str) -> float:
            return float(frames[name][voiced].mean()) if voiced.any() else np.nan

        return {
            "duration": len(clip) / RATE,
            "zero_crossing_rate": float(frames["pcm_zcr_sma"].mean()),
            "mean_pitch": while_voiced("F0final_sma"),
            "jitter": while_voiced("jitterLocal_sma"),
            "shimmer": while_voiced("shimmerLocal_sma"),
            "energy_entropy": entr(energy / energy.sum()).sum() if energy.any() else np.nan,
            "spectral_centroid": float(frames["pcm_fftMag_spectralCentroid_sma"].mean()),
            "voiced_unvoiced_ratio": np.nan if voiced.all() else voiced.sum() / (~voiced).sum(),
        }

    return lambda clips: [describe(clip) for clip in clips]
