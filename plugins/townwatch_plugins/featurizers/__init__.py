"""The built-in featurizers."""

from townwatch.hooks import Register, hookimpl
from townwatch_plugins import register_lazily


@hookimpl
def register_featurizers(register: Register) -> None:
    register_lazily(
        register,
        __name__,
        terms="terms:Terms",
        crime_terms="crime_terms:CrimeTerms",
        topics="topics:Topics",
        temporal_topics="temporal_topics:TemporalTopics",
        doc2vec="doc2vec:Doc2Vec",
        sentiment="sentiment:Sentiment",
    )
