"""Everything that a study fetches. Local rules call this, so that no other job needs a network."""

from howsaid.hub import Pin, fetch_model, pin_files, refetch
from howsaid.subjects.card import find_subject, read_card


def download(kind: str, name: str) -> Pin:
    if kind == "voice":
        from howsaid.speech.synthesis import fetch_voice

        return fetch_voice(name)
    if kind == "parser":
        from howsaid.text.parsers import fetch_parser

        return fetch_parser(name)
    folder = find_subject(name)
    if folder is None:
        return fetch_model(name)
    for spec in read_card(folder).features.values():
        if "model" in spec and spec["model"]["revision"]:
            refetch(spec["model"])
    return pin_files(name, folder, [file for file in folder.rglob("*") if file.is_file()])
