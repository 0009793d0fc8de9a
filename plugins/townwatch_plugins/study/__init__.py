"""Built-in plugins: study."""
