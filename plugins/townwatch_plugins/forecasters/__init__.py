"""Built-in plugins: forecasters."""
