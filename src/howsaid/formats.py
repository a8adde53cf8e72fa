"""The versions of what users keep. A release reads every earlier version, and refuses later
ones.
"""

from pathlib import Path
from typing import Any

from howsaid.errors import InputError
from howsaid.files import read_json

SUBJECT_FORMAT = 1
RESULTS_FORMAT = 1  # All under results/ but the subjects and the store, whose folder is `v1`.


def read_versioned(path: Path, latest: int) -> dict[str, Any]:
    content = read_json(path)
    if content["format"] > latest:
        raise InputError(
            f"{path.parent} was written by a later howsaid (format {content['format']}). Upgrade."
        )
    return content
