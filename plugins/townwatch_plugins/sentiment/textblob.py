"""TextBlob's default analyser: De Smedt and Daelemans, Pattern for Python."""


def textblob(texts: list[str]) -> list[float | None]:
    """The mean polarity of a text's adjectives and emoticons."""
    from textblob.en import sentiment

    return [score[0] if score.assessments else None for score in map(sentiment, texts)]
