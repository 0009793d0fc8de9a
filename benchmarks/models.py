"""The topic and Doc2Vec kernels against gensim's, each on one core and on the same sample of posts.

Usage: python benchmarks/models.py POSTS_FILE
"""

import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from gensim.models import Doc2Vec as GensimDoc2Vec
from gensim.models.doc2vec import TaggedDocument

import townwatch as tw
from townwatch.features import engine
from townwatch.features.base import Model, Posts
from townwatch_plugins.featurizers.doc2vec import EPOCHS, WORDS_TO_TRAIN, Doc2Vec
from townwatch_plugins.featurizers.topics import Topics, TopicShares

TOP_WORDS = 10


def sample_of(workspace: tw.Workspace, size: int, seed: int) -> Posts:
    seen = []

    @dataclass(frozen=True, kw_only=True)
    class Spy(Topics):
        def fit(self, sample: Posts) -> Model:
            seen.append(sample)
            return super().fit(sample.take(np.arange(100)))  # also compiles the kernel

    engine.fit(workspace, "spy", Spy(sample=size, seed=seed))
    return seen[0]


def npmi(model: TopicShares, posts: Posts) -> float:
    """The mean over each topic's pairs of top words. A pair that never shares a post scores -1."""
    present, scores = (posts.tokens.counts(model.terms["term"]) > 0).astype(float).tocsc(), []
    for top in np.argsort(-model.topics, axis=1)[:, :TOP_WORDS]:
        joint = (present[:, top].T @ present[:, top]).toarray() / len(posts)
        for a, b in combinations(range(TOP_WORDS), 2):
            both = joint[a, b]
            scores.append(np.log(both / joint[a, a] / joint[b, b]) / -np.log(both) if both else -1)
    return float(np.mean(scores))


def timed(work: Callable[[], object]) -> tuple[object, float]:
    start = time.perf_counter()
    return work(), time.perf_counter() - start


with TemporaryDirectory() as folder, tw.Workspace.create(Path(folder, "tw.db")) as workspace:
    tw.ingest_posts(workspace, [sys.argv[1]])
    reference = sample_of(workspace, 500_000, seed=1)
    for name, size in (("gibbs", Topics().sample), ("online", Topics().sample), ("online", len(reference))):
        sample = sample_of(workspace, size, seed=0)
        model, seconds = timed(lambda: Topics(engine=name).fit(sample))  # noqa: B023
        print(f"topics, {name:6} {len(sample):8,} posts {seconds:6.1f} s  NPMI {npmi(model, reference):.3f}")

    sample = sample_of(workspace, Doc2Vec().sample, seed=0)
    words = sample.tokens.vocabulary.to_numpy()[sample.tokens.ids]
    texts = np.split(words, np.flatnonzero(np.diff(sample.tokens.rows)) + 1)
    documents = [TaggedDocument(list(text), [number]) for number, text in enumerate(texts)]
    epochs = int(np.clip(WORDS_TO_TRAIN // len(words), *EPOCHS))
    Doc2Vec().fit(sample.take(np.arange(1000)))  # compiles the kernel
    ours = timed(lambda: Doc2Vec().fit(sample))[1]
    theirs = timed(lambda: GensimDoc2Vec(documents, vector_size=50, dm=0, epochs=epochs, workers=1))[1]
    print(f"doc2vec, {len(sample):,} posts, {epochs} epochs: {ours:.1f} s, and gensim {theirs:.1f} s")
