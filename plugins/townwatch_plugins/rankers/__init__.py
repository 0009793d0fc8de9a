"""The default ranker."""

from townwatch.hooks import Register, hookimpl
from townwatch_plugins import register_lazily


@hookimpl
def register_rankers(register: Register) -> None:
    register_lazily(register, __name__, gp="gp:GaussianProcess", gp_without_posts="gp:WithoutPosts")
