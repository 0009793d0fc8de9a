"""The built-in pair features."""

from townwatch.hooks import Register, hookimpl
from townwatch_plugins import register_lazily


@hookimpl
def register_pair_features(register: Register) -> None:
    register_lazily(register, __name__, distance="distance:Distance", common_users="common_users:CommonUsers")
