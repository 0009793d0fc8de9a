"""The `crime_terms` featurizer, and the layout of its word list."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import ClassVar, Self

import numpy as np

from townwatch.errors import listed
from townwatch.features.base import Averages, Featurizer, Matrix, Model, Posts
from townwatch.lexicons import Content, Lexicon, WrongLayout, load_lexicon
from townwatch.options import option
from townwatch.text.tokens import tokenise
from townwatch.workspace import Workspace
from townwatch_plugins.featurizers.prepared import carrying
from townwatch_plugins.featurizers.terms import TfIdf
from townwatch_plugins.sentiment.files import read_terms

log = logging.getLogger(__name__)

BUILT_IN = Path(__file__).with_suffix(".txt")


def read_word_list(path: Path) -> Content:
    """The terms as the tokeniser writes them."""
    terms = [term.strip(',;"') for term in read_terms(path) if not term.lstrip('"').startswith("# ")]
    if several := [term for term in terms if "," in term or ";" in term]:
        raise WrongLayout(f"{path} has more than a term on a line: {several[0]!r}.")
    tokens = dict(zip(terms, tokenise(terms).lists()))
    # "Break in" without its stop word would match every lunch break.
    usable = {term: words for term, words in tokens.items() if min(len(term.split()), 2) <= len(words) <= 2}
    if unusable := [term for term in tokens if term and term not in usable]:
        log.warning("Left out %s: a term must be one word, or two that are not stop words.", listed(unusable))
    return {"entries": sorted({" ".join(words) for words in usable.values()})}


WORD_LIST = Lexicon(
    read_word_list,
    layout="a UTF-8 text file with one term on each line",
    source=f"write your own, or edit a copy of the built-in list, which is used until you do: {BUILT_IN}",
    terms="the built-in list is model-labelled, and under townwatch's MIT licence",
)


def _mentions_any(terms: Sequence[str], posts: Posts) -> Matrix:
    return posts.tokens.counts(terms).sum(axis=1)[:, None] > 0


@dataclass(frozen=True)
class CrimeTfIdf(TfIdf):
    word_list: Sequence[str] = ()

    def signals(self) -> Model:
        return Averages(["crime_talk"], partial(_mentions_any, self.word_list))


@dataclass(frozen=True, kw_only=True)
class CrimeTerms(Featurizer):
    """TF-IDF of the commonest terms of crime and disorder. tw lexicon add crime_terms replaces the list."""

    terms: int = option(100, "How many terms to keep.", at_least=1, at_most=20_000)

    word_list: ClassVar[Sequence[str]] = ()

    def prepare(self, workspace: Workspace) -> Self:
        content = load_lexicon(workspace, "crime_terms") or read_word_list(BUILT_IN)
        return carrying(self, word_list=content["entries"])

    def fit(self, sample: Posts) -> Model:
        posts_with_term = (sample.tokens.counts(self.word_list) > 0).sum(axis=0)
        kept = np.argsort(-posts_with_term, kind="stable")[: self.terms]
        model = TfIdf.of([self.word_list[term] for term in kept], posts_with_term[kept], len(sample))
        return CrimeTfIdf(model.names, model.rarity, self.word_list)
