"""The probing paper's twelve linguistic features, defined once for every parser."""

from collections import Counter
from typing import NamedTuple

import numpy as np

# By word, since parsers mark negation in different ways or not at all.
_NEGATIONS = {
    "not", "n't", "nt", "no", "never", "nor", "neither", "nobody", "none", "nothing", "nowhere",
    "cannot",
}  # fmt: skip


class Token(NamedTuple):
    text: str
    tag: str  # A universal part of speech.
    relation: str
    head: int | None  # The head's index in its sentence; none for the root.


def linguistic_features(sentences: list[list[Token]]) -> dict[str, float]:
    """Counts are summed over sentences; depth is the deepest word's, with the root at 1."""
    words = [token for sentence in sentences for token in sentence if _is_word(token)]
    forms = [token.text.casefold().replace("\u2019", "'") for token in words]
    tags = Counter(token.tag for token in words)
    relations = Counter(token.relation.split(":")[0].removesuffix("pass") for token in words)
    depths = (_depth(t, sentence) for sentence in sentences for t in sentence if _is_word(t))
    features = {
        "unique_words": len(set(forms)),
        "adjectives": tags["ADJ"],
        "adverbs": tags["ADV"],
        "nouns": tags["NOUN"] + tags["PROPN"],
        "verbs": tags["VERB"] + tags["AUX"],
        "pronouns": tags["PRON"],
        "conjunctions": tags["CCONJ"] + tags["SCONJ"],
        "subjects": relations["nsubj"] + relations["csubj"],
        "direct_objects": relations["obj"] + relations["dobj"],
        "negations": sum(form in _NEGATIONS for form in forms),
        "type_token_ratio": len(set(forms)) / len(forms) if forms else np.nan,
        "tree_depth": max(depths, default=0),
    }
    return {name: float(value) for name, value in features.items()}


def _is_word(token: Token) -> bool:
    return any(character.isalnum() for character in token.text)


def _depth(token: Token, sentence: list[Token]) -> int:
    depth = 1
    while token.head is not None:
        token, depth = sentence[token.head], depth + 1
    return depth
