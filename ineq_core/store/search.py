"""What a person types into a search box, as regular expressions that must all match."""

import re
import unicodedata
from itertools import groupby

MAX_SEARCH = 200
# So that "dont" finds "don't", and "email" finds "e-mail".
_JOINER = "[-_.'’]?"


def patterns(search: str) -> list[str]:
    """One for each word, in lower case and in a syntax that Postgres and Python share.

    Punctuation around a word is dropped. Inside a word it stands for any punctuation or space.
    """
    words = search[:MAX_SEARCH].lower().split()
    found = [r"[\W_]*".join(map(_JOINER.join, _runs(word))) for word in words]
    return list(filter(None, found)) or list(map(re.escape, words))


def _runs(word: str) -> list[list[str]]:
    """Of letters, their marks and digits, none of which means anything in a pattern."""
    runs = groupby(word, lambda character: unicodedata.category(character)[0] in "LMN")
    return [list(run) for wanted, run in runs if wanted]
