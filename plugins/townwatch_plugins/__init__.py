"""The built-in plugins. Each package is an entry point, as an outside plugin is."""

from townwatch.hooks import Register


def register_lazily(register: Register, package: str, **targets: str) -> None:
    """Register each name as "module:attribute" within the package, so that it is imported only when used."""
    for name, target in targets.items():
        register(name, f"{package}.{target}")
