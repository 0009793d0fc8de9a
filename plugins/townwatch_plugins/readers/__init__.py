"""Built-in plugins: readers."""
