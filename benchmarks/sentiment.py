"""Each sentiment tool's coverage, accuracy and speed on labelled tweets, such as TweetEval's test set.

Usage: python benchmarks/sentiment.py TWEETS.csv [NAME=LEXICON ...]
The file has the columns text and label (negative, neutral or positive).
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.metrics import f1_score

import townwatch as tw
from townwatch.sentiment.tools import checked_scores, load_tool
from townwatch_plugins.featurizers.sentiment import combined

NEUTRAL = 0.05  # VADER's own cut, used for every tool


def report(name: str, scores: np.ndarray, truth: np.ndarray, speed: str = "") -> None:
    labels = np.sign(np.nan_to_num(scores)) * (np.abs(scores) >= NEUTRAL)
    polar = (truth != 0) & (labels != 0)
    figures = np.isfinite(scores).mean(), f1_score(truth, labels, average="macro"), (truth == labels)[polar].mean()
    print(f"{name:16}{figures[0]:9.0%}{figures[1]:10.3f}{figures[2]:12.0%}{speed:>20}")


def main(path: str, lexicons: dict[str, str]) -> None:
    tweets = pl.read_csv(path)
    texts = tweets["text"].to_list()
    truth = tweets["label"].replace_strict({"negative": -1, "neutral": 0, "positive": 1}).to_numpy()
    print(f"{'tool':16}{'coverage':>9}{'macro-F1':>10}{'sign right':>12}{'posts a CPU second':>20}")
    scores = {}
    with tempfile.TemporaryDirectory() as folder, tw.Workspace.create(Path(folder, "tw.db")) as workspace:
        for name in ["vader", "textblob", *lexicons]:
            if name in lexicons:
                tw.add_lexicon(workspace, name, lexicons[name])
            tool = load_tool(workspace, name)
            tool(texts[:1])
            start = time.process_time()
            scores[name] = checked_scores(name, tool, texts)
            report(name, scores[name], truth, f"{len(texts) / (time.process_time() - start):,.0f}")
    for name, tools in {"vader,textblob": ["vader", "textblob"], "all": list(scores)}.items():
        chosen = np.array([scores[tool] for tool in tools])
        report(name, np.where(np.isfinite(chosen).any(axis=0), combined(chosen), np.nan), truth)


if __name__ == "__main__":
    main(sys.argv[1], dict(argument.split("=", 1) for argument in sys.argv[2:]))
