"""Go, Bhayani and Huang, Twitter Sentiment Classification using Distant Supervision: emoticons are the labels."""

import csv
import io
import logging
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.special import expit

from townwatch.batches import last_seq, spans
from townwatch.errors import TownwatchError
from townwatch.hashing import hashes
from townwatch.ingest.files import open_files
from townwatch.lexicons import Content, Lexicon, load_lexicon
from townwatch.sentiment.tools import Tool, based_on
from townwatch.text.words import Words, split_words
from townwatch.workspace import Workspace
from townwatch_plugins.sentiment.engine import REPEATS

log = logging.getLogger(__name__)

SMILE = r"[:=;]-?\)|:-?D\b|[😀😃😄😁😊🙂☺😍🥰]"
FROWN = r"[:=]['-]?\(+\B|[😞😔😟🙁☹😢😠😡]"
# Day names are dropped, since they tell when a post was collected.
NOT_WORDS = r"\b(?:mon|tues|wednes|thurs|fri|satur|sun)days?\b|&\w+;|\u{FE0F}|[^\w']+"
EXAMPLES = pl.Schema({"text": pl.String, "positive": pl.Boolean})
FEWEST_EXAMPLES, MOST_EXAMPLES = 50, 200_000
"""Of each label."""
FEWEST_USES, MOST_TERMS = 3, 100_000
"""Of words, and again of pairs."""


class Sentiment140:
    """A classifier of posts by their emoticons: from tw lexicon add, or else trained on the workspace's own posts."""

    def prepare(self, workspace: Workspace) -> Tool:
        content = load_lexicon(workspace, "sentiment140") or _train(_own_examples(workspace), "the workspace")
        terms, weights = pl.Series(list(content["entries"]), dtype=pl.String), list(content["entries"].values())
        return based_on(content, partial(_score, terms, np.array(weights), content["intercept"]))


def _score(terms: pl.Series, weights: NDArray, intercept: float, texts: list[str]) -> NDArray[np.float64]:
    """The chance of a smile minus that of a frown."""
    present = _words(pl.Series(texts, dtype=pl.String)).counts(terms) > 0
    return np.where(present.sum(axis=1), (2 * expit(present @ weights + intercept) - 1).round(4), np.nan)


def _words(texts: pl.Series) -> Words:
    plain = texts.str.replace_all(f"{SMILE}|{FROWN}", " ").str.to_lowercase().str.replace_all("’", "'")
    plain = plain.str.replace_all(r"(?:https?://|www\.)\S+", " _link ").str.replace_all(r"@\w+", " _user ")
    return split_words([REPEATS.sub(r"\1\1", text) for text in plain.str.replace_all(NOT_WORDS, " ")])


def _own_examples(workspace: Workspace) -> Iterator[pl.DataFrame]:
    for span in spans(1, last_seq(workspace)):
        sql = "select text from _posts where seq between ? and ? and not is_repost"
        posts = workspace.frame(sql, *span, schema={"text": pl.String})
        smiles, frowns = (pl.col("text").str.contains(pattern) for pattern in (SMILE, FROWN))
        yield posts.filter(smiles != frowns).with_columns(positive=smiles)


def _file_examples(path: Path) -> Iterator[pl.DataFrame]:
    for file in open_files([path], "latin-1"):
        for block in file.blocks():
            rows = [row for row in csv.reader(io.StringIO(block.decode(), newline="")) if len(row) == 6]
            examples = [(text, polarity == "4") for polarity, *_, text in rows if polarity in ("0", "4")]
            yield pl.DataFrame(examples, EXAMPLES, orient="row")


def _train(batches: Iterable[pl.DataFrame], source: str) -> Content:
    """Maximum entropy on words and pairs of words, with both labels weighing the same."""
    from sklearn.linear_model import LogisticRegression

    examples = _sample(batches)
    smiles = int(examples["positive"].sum())
    if min(smiles, frowns := len(examples) - smiles) < FEWEST_EXAMPLES:
        raise TownwatchError(
            f"sentiment140 needs {FEWEST_EXAMPLES} posts marked by a smile and as many by a frown,"
            f" and {source} has {smiles:,} and {frowns:,}.",
            f"get {LEXICON.layout} from {LEXICON.source}, then run tw lexicon add sentiment140 FILE",
        )
    log.info("Training sentiment140 on %s smiles and %s frowns in %s.", f"{smiles:,}", f"{frowns:,}", source)
    words = _words(examples["text"])
    first, second = np.divmod(_commonest(words.bigrams()[1]), len(words.vocabulary))
    word = words.vocabulary.gather
    terms = pl.concat([word(_commonest(words.ids)), word(first) + " " + word(second)]).sort()
    model = LogisticRegression(alpha=1 / 0.3, class_weight="balanced", max_iter=500)
    model.fit((words.counts(terms) > 0).astype(float), examples["positive"].to_numpy())
    return {
        "entries": dict(zip(terms, model.coef_[0].round(4).tolist())),
        "intercept": round(model.intercept_.item(), 4),
    }


def _sample(batches: Iterable[pl.DataFrame]) -> pl.DataFrame:
    """Distinct texts, chosen by a hash so that their order never matters."""
    kept = EXAMPLES.to_frame().with_columns(key=pl.Series(dtype=pl.Int64))
    for batch in batches:
        kept = pl.concat([kept, batch.with_columns(key=hashes(batch["text"].to_list()))])
        kept = kept.unique(["key", "positive"]).filter(pl.col("key").rank().over("positive") <= MOST_EXAMPLES)
    return kept.sort("key", "positive")


def _commonest(codes: NDArray[np.integer]) -> NDArray[np.integer]:
    distinct, uses = np.unique(codes, return_counts=True)
    return distinct[np.argsort(-uses, kind="stable")[: min(MOST_TERMS, (uses >= FEWEST_USES).sum())]]


def read(path: Path) -> Content:
    return _train(_file_examples(path), str(path))


LEXICON = Lexicon(
    read,
    layout="the Sentiment140 training CSV (no header; polarity 0 or 4, id, date, query, user, text)",
    source="https://cs.stanford.edu/people/alecmgo/trainingandtestdata.zip",
    terms="none stated; offered for academic use. Without it, the tool learns from your own posts",
)
TOOL = Sentiment140()
