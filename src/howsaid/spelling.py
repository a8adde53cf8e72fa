"""One spelling for text that people type in several ways."""

import re
import unicodedata

_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f"))


def tidy(text: str) -> str:
    """Compose accents, and drop stray and invisible spaces.

    >>> tidy(" very\\u00a0 sad ")
    'very sad'
    """
    return " ".join(unicodedata.normalize("NFC", text).translate(_INVISIBLE).split())


def column_name(text: str) -> str:
    return tidy(text).casefold()


def bare_words(text: str) -> str:
    """Lower-case words without punctuation: the form in which transcripts are compared.

    >>> bare_words("It's a well-known FACT, isn’t it?")
    "it's a well known fact isn't it"
    """  # noqa: RUF002
    return " ".join(re.findall(r"\w+(?:'\w+)*", text.casefold().replace("\u2019", "'")))


def as_sentence(text: str) -> str:
    """Give CTC output the case and the full stop that parsers and voices expect.

    >>> as_sentence("I THINK I'M LATE")
    "I think I'm late."
    """
    text = tidy(text)
    if text.isupper():
        text = re.sub(r"\bi\b", "I", text.lower())
    return text[:1].upper() + text[1:] + "." * text[-1:].isalnum()
