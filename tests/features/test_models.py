"""Topics and Doc2Vec on posts with planted themes, beside gensim's."""

from importlib.util import find_spec

import numpy as np
import pytest
from sklearn.linear_model import LinearRegression

from driver import inside
from townwatch import Posts
from townwatch.text.words import split_words
from townwatch_plugins.featurizers import topics
from townwatch_plugins.featurizers.doc2vec import Doc2Vec

needs_gensim = pytest.mark.skipif(not find_spec("gensim"), reason="gensim is not installed; .ci/run tests with it")
THEMES = [[f"{theme}{letter}" for letter in "abcdefghijkl"] for theme in ("park", "road", "shop", "rain")]


def themed_texts(count):
    random = np.random.default_rng(0)
    return [" ".join(random.choice(THEMES[number % 4], 8)) for number in range(count)]


def as_posts(texts):
    numbers = np.arange(len(texts))
    return Posts(numbers, numbers, numbers.astype(float), split_words(texts))


@pytest.mark.parametrize("engine", ["gibbs", pytest.param("online", marks=needs_gensim)])
def test_topics_find_the_themes(engine):
    model = topics.Topics(topics=6, engine=engine).fit(as_posts(themed_texts(6000)))
    themes = [{word[:4] for word in words} for words in model.top_words().values()]
    assert {theme.pop() for theme in themes if len(theme) == 1} == {"park", "road", "shop", "rain"}


def test_auto_takes_the_fastest_change_in_perplexity(tw, monkeypatch):
    monkeypatch.setattr(topics, "CANDIDATES", range(2, 10, 2))
    tw.add_areas(1)
    tw.add_posts([{"id": n, "text": text, **inside(0)} for n, text in enumerate(themed_texts(600))])
    result = tw.json("featurize", "topics", "--topics", "auto")
    assert result["features"] == len(tw.rows("select * from topics")) == 4


def test_top_words_never_rest_on_a_few_authors(tw):
    tw.add_areas(1)
    texts = themed_texts(200)
    tw.add_posts([{"author": n % 4 and n, "text": text, **inside(0)} for n, text in enumerate(texts)])
    shown = tw("featurize", "topics", "--topics", 4).out
    assert "road" in shown and "park" not in shown


@needs_gensim
def test_doc2vec_holds_what_gensims_vectors_do():
    from gensim.models.doc2vec import Doc2Vec as GensimDoc2Vec
    from gensim.models.doc2vec import TaggedDocument

    texts, random = themed_texts(2000), np.random.default_rng(1)
    counts = random.multinomial(40, random.dirichlet(np.ones(4), 100))
    groups = [[texts[4 * n + theme] for theme in range(4) for n in range(row[theme])] for row in counts]
    model = Doc2Vec(dimensions=10).fit(as_posts(texts))
    ours = model.finish(np.array([model.measure(as_posts(group)).sum(axis=0) for group in groups]), np.ones(100))
    documents = [TaggedDocument(text.split(), [number]) for number, text in enumerate(texts)]
    gensim = GensimDoc2Vec(documents, dm=0, vector_size=10, epochs=10, sample=0, workers=1, seed=0)
    theirs = [gensim.infer_vector(list(random.permutation(" ".join(group).split()))) for group in groups]
    share_explained = [LinearRegression().fit(vectors, counts).score(vectors, counts) for vectors in (ours, theirs)]
    assert share_explained[0] >= share_explained[1] > 0.5
