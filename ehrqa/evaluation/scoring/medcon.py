"""MEDCON: F1 over the UMLS concepts that QuickUMLS finds in two texts."""

from collections import defaultdict

import nltk
import spacy
from quickumls import QuickUMLS

from ehrqa.errors import InputError
from ehrqa.storage import Location

_TYPE_RANGES = (
    (17, 26), (28, 34), (37, 50), (67, 70), (74, 75), (85, 88), (103, 104), (109, 109),
    (114, 114), (116, 116), (120, 123), (125, 127), (129, 131), (184, 184), (190, 192),
    (195, 197), (200, 201), (203, 203),
)  # fmt: skip
SEMANTIC_TYPES = {f"T{n:03}" for first, last in _TYPE_RANGES for n in range(first, last + 1)}
_INDEX_FILES = (
    "database_backend.flag",
    "umls-simstring.db/umls-terms.simstring",
    "cui-semtypes.db/cui.unqlite",
    "cui-semtypes.db/semtypes.unqlite",
)


class Medcon:
    def __init__(self, index: str) -> None:
        folder = Location.of(index)
        cure = "build one on this machine: python -m quickumls.install UMLS_FOLDER INDEX_FOLDER"
        if folder.scheme or not all((folder / name).is_file() for name in _INDEX_FILES):
            raise InputError(f"{folder} is not a local QuickUMLS index in unqlite format; {cure}")
        try:
            nltk.corpus.stopwords.words("english")  # or QuickUMLS would download them unasked
        except (LookupError, OSError):
            raise InputError(
                "QuickUMLS needs NLTK's stop words: python -m nltk.downloader stopwords"
            ) from None
        try:
            self._matcher = QuickUMLS(
                folder.path,
                window=5,
                threshold=1,
                accepted_semtypes=SEMANTIC_TYPES,
                spacy_component=True,  # loads no spaCy model: without syntax, tokens are enough
            )
        except (OSError, RuntimeError, ValueError):
            raise InputError(f"the QuickUMLS index {folder} cannot be opened; {cure}") from None
        self._tokenize = spacy.blank("en")

    def concepts(self, text: str) -> dict[str, set[str]]:
        """The concept ids of each term that was found."""
        found = defaultdict(set)
        # medspaCy's public match() drops ignore_syntax.
        for span in self._matcher._match(self._tokenize(text), ignore_syntax=True):
            for match in span:
                found[match["term"]].add(match["cui"])
        return dict(found)

    def __call__(self, answer: str, reference: str) -> float:
        """As officially, terms are counted, and a reference term is hit by any of its concepts."""
        given, wanted = self.concepts(answer), self.concepts(reference)
        given_ids = set[str]().union(*given.values())
        hits = sum(bool(ids & given_ids) for ids in wanted.values())
        return 2 * hits / (len(given) + len(wanted)) if hits else 0.0
