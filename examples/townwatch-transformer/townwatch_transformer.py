"""A sentiment tool that runs any Hugging Face text classifier with a negative and a positive label."""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from threading import Lock
from typing import Any

from townwatch import Register, TownwatchError, Workspace, hookimpl

DEFAULT_MODEL = "cardiffnlp/twitter-roberta-base-sentiment-latest"
MOST_TOKENS, TEXTS_AT_ONCE = 128, 32
_one_at_a_time = Lock()  # torch already uses every core


@dataclass(frozen=True)
class Transformer:
    """The chance that a text is positive, less the chance that it is negative. transformer:MODEL names the model."""

    model: str
    holds_gil = False

    @classmethod
    def prepare(cls, workspace: Workspace, model: str = DEFAULT_MODEL) -> Transformer:
        return cls(model)

    @property
    def basis(self) -> list[str]:
        """What stored scores depend on: a folder whose model was trained again has other files."""
        files = sorted(Path(self.model).glob("*")) if Path(self.model).is_dir() else []
        return [self.model, *(f"{file.name} {file.stat().st_mtime_ns}" for file in files)]

    def __call__(self, texts: list[str]) -> list[float | None]:
        scores: list[float | None] = [None] * len(texts)
        # Texts of like length need little padding.
        rows = sorted((row for row, text in enumerate(texts) if text.strip()), key=lambda row: len(texts[row]))
        if not rows:
            return scores
        with _one_at_a_time:
            classify, signs = _load(self.model)
            found = classify([_masked(texts[row]) for row in rows], truncation=True, max_length=MOST_TOKENS)
        for row, labels in zip(rows, found):
            scores[row] = round(sum(signs[label["label"]] * label["score"] for label in labels), 3)
        return scores


def _masked(text: str) -> str:
    """Models of tweets are trained with handles and links masked in this way."""
    return re.sub(r"https?://\S+", "http", re.sub(r"@\w+", "@user", text))


@cache
def _load(model: str) -> tuple[Any, dict[str, int]]:
    """The pipeline and the sign of each label. Loaded on first use, so that a cluster's workers load their own."""
    from transformers import pipeline

    try:
        classify = pipeline("text-classification", model, top_k=None, batch_size=TEXTS_AT_ONCE, trust_remote_code=False)
    except (OSError, ValueError) as error:
        raise TownwatchError(
            f"the model {model} could not be loaded: {str(error).splitlines()[0]}",
            "check its name and your connection, or give a folder: --tools transformer:FOLDER",
        ) from error
    labels = classify.model.config.id2label.values()
    signs = {label: ("pos" in label.lower()) - ("neg" in label.lower()) for label in labels}
    if not {-1, 1} <= set(signs.values()):
        raise TownwatchError(
            f"the labels of {model} are {', '.join(labels)}.", "choose a model that labels texts negative and positive"
        )
    return classify, signs


@hookimpl
def register_sentiment_tools(register: Register) -> None:
    register("transformer", Transformer)
