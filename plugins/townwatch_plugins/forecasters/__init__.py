"""The built-in forecasters."""

from townwatch.hooks import Register, hookimpl
from townwatch_plugins import register_lazily


@hookimpl
def register_forecasters(register: Register) -> None:
    register_lazily(register, __name__, counts="counts:CountForecaster", svc="svc:SupportVectors")
