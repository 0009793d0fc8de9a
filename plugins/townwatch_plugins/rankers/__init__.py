"""Built-in plugins: rankers."""
