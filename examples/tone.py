"""A featurizer in one file. Try it with: tw --plugins-dir examples featurize tone"""

from dataclasses import dataclass

from townwatch import Averages, Featurizer, Model, Posts, Register, hookimpl, option


@dataclass(frozen=True, kw_only=True)
class Tone(Featurizer):
    """The shares of posts that ask, that exclaim and that are long."""

    long: int = option(100, "How many characters make a post long.", at_least=1)

    reads_text = True
    learns = False

    def fit(self, sample: Posts) -> Model:
        return Averages(["asks", "exclaims", "is_long"], self.per_post)

    def per_post(self, posts: Posts) -> list[list[bool]]:
        return [["?" in text, "!" in text, len(text) >= self.long] for text in posts.texts]


@hookimpl
def register_featurizers(register: Register) -> None:
    register("tone", Tone)
