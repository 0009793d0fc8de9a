"""The Opinion Lexicon: Hu and Liu, Mining and Summarizing Customer Reviews."""

from pathlib import Path

from townwatch.lexicons import Content, Lexicon
from townwatch_plugins.sentiment.engine import LexiconTool, Rule, lexicon_content, phrase
from townwatch_plugins.sentiment.files import Folder

VERBS = ["ai", "are", "ca", "could", "did", "do", "does", "had", "has", "have", "is", "was", "were", "wo", "would"]
NEGATIONS = ["cannot", "hardly", "neither", "never", "no", "nor", "not", "nothing", "without"]
NEGATIONS += [verb + ending for verb in VERBS for ending in ("n't", "nt")]
NEGATED = ("negations", -3)


def read(path: Path) -> Content:
    folder = Folder(path, "latin-1")
    positive, negative = (
        {phrase(term) for term in folder.terms(f"{tone}-words.txt", required=True) if not term.startswith(";")}
        for tone in ("positive", "negative")
    )
    # A few words are on both lists, and cancel.
    entries = {term: Rule([NEGATED], [1, -1] if term in positive else [-1, 1]) for term in positive ^ negative}
    return lexicon_content(entries, {"negations": NEGATIONS})


LEXICON = Lexicon(
    read,
    layout="the folder that holds positive-words.txt and negative-words.txt",
    source="https://www.cs.uic.edu/~liub/FBS/sentiment-analysis.html",
    terms="no formal licence; Minqing Hu and Bing Liu ask for a citation",
)
TOOL = LexiconTool("opinion")
