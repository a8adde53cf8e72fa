"""Piper voices. With both noise scales at 0, a sentence is always the same audio."""

import os
from collections.abc import Callable
from pathlib import Path

import numpy as np

from howsaid.audio import Samples, resample
from howsaid.errors import InputError
from howsaid.files import read_json
from howsaid.hub import Pin, pin_files, snapshot

ENGINE = "piper-tts"


def fetch(name: str) -> Pin:
    """Pin a voice: an .onnx file, or a name such as en_US-ljspeech-medium."""
    model, revision = Path(name).expanduser(), None
    if model.suffix != ".onnx":
        if name.count("-") != 2:
            raise InputError(f"{name} is no voice. Piper's are named like en_US-ljspeech-medium.")
        file = f"{name.split('_')[0]}/{name.replace('-', '/')}/{name}.onnx"
        folder = snapshot("rhasspy/piper-voices", [file, f"{file}.json"])
        model, revision = folder / file, folder.name
    files = [model, Path(f"{model}.json")]
    if not all(file.is_file() for file in files):
        raise InputError(f"There is no Piper voice {name}: it needs {model.name} and its .json.")
    return pin_files(name, model, files, revision)


def load(path: str) -> Callable[[str], Samples]:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime
    from piper import PiperConfig, PiperVoice, SynthesisConfig

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # Each core speaks its own sentences.
    voice = PiperVoice(
        session=onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"]),
        config=PiperConfig.from_dict(read_json(f"{path}.json")),
    )
    settings = SynthesisConfig(noise_scale=0.0, noise_w_scale=0.0, normalize_audio=False)

    def speak(text: str) -> Samples:
        plain = text.replace("[[", "").replace("]]", "")  # Piper reads these as phonemes.
        chunks = [chunk.audio_float_array for chunk in voice.synthesize(plain, settings)]
        return resample(np.concatenate([np.zeros(0), *chunks]), voice.config.sample_rate)

    return speak
