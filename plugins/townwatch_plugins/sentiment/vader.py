"""Hutto and Gilbert, VADER: A Parsimonious Rule-based Model for Sentiment Analysis of Social Media Text."""


def vader(texts: list[str]) -> list[float | None]:
    """VADER's compound score."""
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

    scores = map(SentimentIntensityAnalyzer().polarity_scores, texts)
    return [score["compound"] if score["pos"] or score["neg"] else None for score in scores]
