"""A small search engine, which stands in for yours."""

import re
from pathlib import Path

LETTERS = 100
"""How many letters of each word are compared. Fewer make a crude stemmer."""


def words(text):
    return {word[:LETTERS] for word in re.findall(r"\w{4,}", text.lower())}


def search(folder, query):
    """The paths of the documents that share words with the query, those with the most first."""
    files = sorted(Path(folder).rglob("*.md"))
    shared = {
        file.relative_to(folder).as_posix(): len(words(query) & words(file.read_text())) for file in files
    }
    return sorted(filter(shared.get, shared), key=shared.get, reverse=True)
