"""Built-in plugins: sentiment."""
