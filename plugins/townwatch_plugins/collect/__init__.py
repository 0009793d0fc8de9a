"""Built-in plugins: collect."""
