"""Latent Dirichlet allocation on a posts × terms matrix of counts. A topic is a row of probabilities of terms."""

from typing import TYPE_CHECKING, Literal

import numpy as np
from numpy.typing import NDArray

from townwatch.errors import TownwatchError

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Engine = Literal["gibbs", "online"]
# A short post has few topics, and a topic few words. Powers of two add to counts without rounding.
ALPHA, BETA = 1 / 8, 1 / 64
SWEEPS, WORDS_TO_SWEEP = (30, 200), 20_000_000
INFERENCE_ROUNDS = 4


def fit_topics(counts: csr_array, topics: int, engine: Engine, seed: int) -> NDArray[np.float32]:
    """Topics × terms."""
    if not counts.nnz:
        return np.full((topics, counts.shape[1]), 1 / max(counts.shape[1], 1), np.float32)
    return {"gibbs": _gibbs, "online": _online}[engine](counts, topics, seed)


def _gibbs(counts: csr_array, topics: int, seed: int) -> NDArray[np.float32]:
    from townwatch_plugins.featurizers.dot_kernel import padded
    from townwatch_plugins.featurizers.lda_kernel import gibbs_sweep

    repeats, random = counts.data.astype(np.int32), np.random.default_rng(seed)
    words = np.repeat(counts.indices, repeats).astype(np.int32)
    offsets = np.concatenate([[0], np.cumsum(repeats)])[counts.indptr].astype(np.int32)
    # Starting each post in one topic settles far sooner than starting each word at random.
    assigned = np.repeat(random.integers(topics, size=counts.shape[0], dtype=np.int32), np.diff(offsets))
    cells = np.bincount(words.astype(np.int64) * topics + assigned, minlength=counts.shape[1] * topics)
    by_word = padded(cells.reshape(-1, topics) + BETA)
    totals = by_word.sum(axis=0, dtype=float)[:topics].astype(np.float32)
    for _ in range(np.clip(WORDS_TO_SWEEP // len(words), *SWEEPS)):
        gibbs_sweep(words, offsets, assigned, random.random(len(words), np.float32), by_word, totals, ALPHA)
    return (by_word[:, :topics] / totals).T


def _online(counts: csr_array, topics: int, seed: int) -> NDArray[np.float32]:
    try:
        from gensim.matutils import Sparse2Corpus
        from gensim.models import LdaModel
    except ImportError as error:
        raise TownwatchError(
            f"--engine online needs gensim, which did not load: {error}.",
            "use --engine gibbs, or run conda install -c conda-forge gensim",
        ) from error

    corpus, terms = Sparse2Corpus(counts, documents_columns=False), dict(enumerate(range(counts.shape[1])))
    return LdaModel(corpus, topics, terms, random_state=seed, eval_every=None).get_topics()


def words_by_topic(counts: csr_array, topics: NDArray[np.float32]) -> NDArray[np.float32]:
    """Posts × topics: how many of each post's words each topic accounts for. A post's row depends on it alone."""
    from townwatch_plugins.featurizers import dot_kernel, lda_kernel

    likelihood = dot_kernel.padded(np.maximum(topics.T, 1e-12))
    words, offsets = counts.indices.astype(np.int32), counts.indptr.astype(np.int32)
    repeats = counts.data.astype(np.float32)
    return lda_kernel.words_by_topic(words, repeats, offsets, likelihood, ALPHA, INFERENCE_ROUNDS)[:, : len(topics)]


def perplexity(counts: csr_array, topics: NDArray[np.float32]) -> float:
    """How surprising every other term of each post is, given the rest. Lower is better."""
    seen, hidden = counts.copy(), counts.tocoo()
    seen.data[1::2] = 0
    shares = words_by_topic(seen, topics) + ALPHA
    shares /= shares.sum(axis=1, keepdims=True)
    rows, terms, repeats = hidden.row[1::2], hidden.col[1::2], hidden.data[1::2]
    chances = np.einsum("nk,kn->n", shares[rows], topics[:, terms])
    return float(np.exp(-(repeats * np.log(chances + 1e-12)).sum() / max(repeats.sum(), 1)))
