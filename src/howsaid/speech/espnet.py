"""ESPnet voices, through espnet_model_zoo, made repeatable."""

import warnings
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path

from howsaid.audio import Samples, resample
from howsaid.errors import InputError
from howsaid.files import read_json, write_json
from howsaid.hub import Pin, cache_folder, pin_files

ENGINE = "espnet"


def fetch(name: str) -> Pin:
    """Pin a voice: a name in the zoo, or a packed .zip. Also fetches what its front end needs."""
    if not find_spec("espnet_model_zoo"):
        raise InputError("ESPnet voices need the extra: pip install '.[espnet]' (Python 3.12)")
    from espnet_model_zoo.downloader import ModelDownloader

    cache = cache_folder("espnet")
    if Path(name).is_file():  # The zoo knows a file by its path, and would miss a new version.
        cache /= pin_files(name, cache, [Path(name)])["digest"]
    try:
        with warnings.catch_warnings(action="ignore"):
            files = ModelDownloader(cache).download_and_unpack(name, quiet=True)
    except (OSError, ValueError, RuntimeError) as error:
        raise InputError(f"The ESPnet voice {name} cannot be had: {error}") from None
    pin = pin_files(name, Path(), [Path(files["model_file"])])
    pin["path"] = str(cache_folder("espnet") / f"{pin['digest']}.json")
    write_json(files, pin["path"])
    load(pin["path"])("Ready.")  # The first sentence downloads NLTK's data, which a node could not.
    return pin


def load(path: str) -> Callable[[str], Samples]:
    import librosa
    import torch
    from espnet2.bin.tts_inference import Text2Speech
    from espnet2.utils.griffin_lim import Spectrogram2Waveform

    torch.set_num_threads(1)
    # Tacotron-like models keep dropout on when they speak, hence the seed for each sentence.
    voice = Text2Speech.from_pretrained(**read_json(path), seed=0, always_fix_seed=True)
    rate = voice.fs
    griffin_lim = voice.vocoder if isinstance(voice.vocoder, Spectrogram2Waveform) else None
    if griffin_lim:
        voice.vocoder = None  # Its phases start at random, with no way to seed them.

    def speak(text: str) -> Samples:
        with torch.no_grad():
            output = voice(text)
        if griffin_lim is None:
            return resample(output["wav"].cpu().numpy().ravel(), rate)
        frames = output.get("feat_gen_denorm")
        spectrum = (output["feat_gen"] if frames is None else frames).cpu().numpy()
        if griffin_lim.logmel2linear:
            spectrum = griffin_lim.logmel2linear(spectrum)
        settings = griffin_lim.params
        wave = librosa.griffinlim(
            abs(spectrum.T),
            n_iter=settings["n_iter"],
            hop_length=settings["n_shift"],
            win_length=settings["win_length"],
            window=settings["window"],
            rng=0,
        )
        return resample(wave, rate)

    return speak
