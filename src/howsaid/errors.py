"""The error that users can fix themselves."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class InputError(Exception):
    """One or more problems in a study or its data. Shown without a traceback."""

    def __init__(self, *problems: str) -> None:
        super().__init__(*problems)
        self.problems = problems

    def __str__(self) -> str:
        if len(self.problems) == 1:
            return self.problems[0]
        return "\n  - ".join([f"{len(self.problems)} problems:", *self.problems])


@contextmanager
def collecting(problems: list[str], prefix: str = "") -> Iterator[None]:
    """Add the block's problems to `problems` and go on, so that users see all at once."""
    try:
        yield
    except InputError as error:
        problems.extend(prefix + problem for problem in error.problems)


def choices(wrong: str, valid: list[str]) -> str:
    """Say what could stand in place of `wrong`.

    >>> choices("emoton", ["emotion", "speaker"])
    "Did you mean 'emotion'? There are: emotion, speaker"
    """
    guess = "".join(f"Did you mean {near!r}? " for near in get_close_matches(wrong, valid, n=1))
    return f"{guess}There are: {some(valid, 30) or 'none'}"


def some(names: list[str], most: int = 8) -> str:
    """List the first few names and count the rest."""
    rest = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest


def plain_cause(error: Exception) -> str | None:
    """The message for an error that is not a fault of ours."""
    if isinstance(error, InputError):
        return str(error)
    # Each library wraps a failed write in its own exception, but all keep the system's words.
    if any(os.strerror(code) in str(error) for code in (errno.ENOSPC, errno.EDQUOT)):
        return "the disk is full. Free some space and run again; finished work is kept."
    return str(error) if isinstance(error, OSError) and error.errno else None
