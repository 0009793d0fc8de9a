"""Built-in plugins: pairs."""
