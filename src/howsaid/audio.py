"""Any recording as 16 kHz mono floats, and the key of its content."""

import hashlib
import io
import math
import threading
from collections.abc import Iterator
from itertools import chain

import av
import numpy as np
import soundfile
import soxr
from numpy.typing import NDArray

from howsaid.errors import InputError
from howsaid.files import PathLike, stamp
from howsaid.limits import LONGEST_RECORDING_SECONDS

RATE = 16_000
Samples = NDArray[np.float32]

# Only containers that hold their own audio: a playlist could name other files or hosts.
_CONTAINERS = "wav,w64,flac,mp3,ogg,matroska,webm,mov,mp4,m4a,aac,aiff,au,caf,nistsphere"
# Annotation tools round the end of a file's last segment up.
_END_TOLERANCE_SECONDS = 0.1
_last = threading.local()


def read(path: PathLike, start: float | None = None, end: float | None = None) -> Samples:
    """Decode a file, or the segment from `start` to `end` seconds. Channels are averaged."""
    try:
        samples = _recording(str(path))
    except FileNotFoundError:
        raise InputError("no such file") from None
    except (av.FFmpegError, OSError, ValueError) as error:
        cause = getattr(error, "strerror", error)
        raise InputError(f"cannot be read as audio ({cause})") from None
    seconds = len(samples) / RATE
    if (start or 0) > seconds or (end or 0) > seconds + _END_TOLERANCE_SECONDS:
        raise InputError(
            f"the segment from {start or 0:g} to {end or seconds:g} s lies past the end of the "
            f"recording ({seconds:.2f} s); start and end are in seconds"
        )
    return samples[round((start or 0) * RATE) : None if end is None else round(end * RATE)]


def content_key(samples: Samples) -> str:
    """The same for the same sound, whatever its name, tags or lossless format."""
    return hashlib.sha256(np.ascontiguousarray(samples).data).hexdigest()[:32]


def resample(samples: NDArray[np.floating], rate: float) -> Samples:
    mono = samples.astype(np.float32)
    return mono if rate == RATE else soxr.resample(mono, rate, RATE)


def to_flac(samples: Samples) -> tuple[bytes, Samples]:
    """Encode in 16 bits. Also returns the samples that reading the file will give."""
    whole = np.round(fit_range(samples) * 32768).astype(np.int16)
    encoded = io.BytesIO()
    soundfile.write(encoded, whole, RATE, format="flac")
    return encoded.getvalue(), (whole / 32768).astype(np.float32)


def fit_range(samples: Samples) -> Samples:
    """Scale down only what 16-bit integers cannot hold."""
    peak = float(np.abs(samples).max(initial=0)) * 32768 / 32767
    return samples / np.float32(peak) if peak > 1 else samples


def windows(samples: Samples, most_seconds: float) -> list[Samples]:
    """Cut a long clip into equal pieces, so that memory and time per second stay bounded."""
    return np.array_split(samples, max(1, math.ceil(len(samples) / (most_seconds * RATE))))


def _recording(path: str) -> Samples:
    """Segments of one recording come in a row, so each thread keeps the last that it decoded."""
    version = path, stamp(path)
    if getattr(_last, "version", None) != version:
        _last.samples, _last.version = _decode(path), version
    return _last.samples


def _decode(path: str) -> Samples:
    with (
        open(path, "rb") as file,
        av.open(file, options={"format_whitelist": _CONTAINERS}, metadata_errors="ignore") as media,
    ):
        if not isinstance(media, av.container.InputContainer) or not media.streams.audio:
            raise ValueError("it has no audio track")
        _refuse_long((media.duration or 0) / av.time_base)
        stream = media.streams.audio[0]
        samples = np.concatenate([np.zeros(0, np.float32), *_mono_blocks(media.decode(stream))])
        promised = float((stream.duration or 0) * (stream.time_base or 0))
        if media.format.name == "flac" and len(samples) / RATE < promised - 0.01:
            raise ValueError("it ends before the length that its header states")
    if not np.isfinite(samples).all():
        raise ValueError("it holds samples that are not numbers")
    samples.flags.writeable = False
    return samples


def _mono_blocks(frames: Iterator[av.AudioFrame]) -> Iterator[Samples]:
    first = next(frames, None)
    if first is None:
        return
    planar = av.AudioResampler(format="fltp", frame_size=1 << 16)
    resampler = soxr.ResampleStream(first.sample_rate, RATE, 1)
    seconds = 0.0
    for frame in chain([first], frames, [None]):
        for block in planar.resample(frame):
            seconds += block.samples / first.sample_rate
            _refuse_long(seconds)
            planes = [np.frombuffer(plane, np.float32, block.samples) for plane in block.planes]
            mono = np.mean(planes, axis=0)
            yield mono if first.sample_rate == RATE else resampler.resample_chunk(mono)
    if first.sample_rate != RATE:
        yield resampler.resample_chunk(np.zeros(0, np.float32), last=True)


def _refuse_long(seconds: float) -> None:
    if seconds > LONGEST_RECORDING_SECONDS:
        hours = LONGEST_RECORDING_SECONDS // 3600
        raise InputError(f"longer than the limit of {hours} hours; cut it into several files")
