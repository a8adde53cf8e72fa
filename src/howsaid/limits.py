"""Stated limits. Input past them is refused before any costly work."""

SHORTEST_CLIP_SECONDS = 0.1
LONGEST_RECORDING_SECONDS = 4 * 3600
MOST_CLASSES = 200
MOST_MEMBERS = 8
FEWEST_CLIPS_TO_NORMALISE = 5
