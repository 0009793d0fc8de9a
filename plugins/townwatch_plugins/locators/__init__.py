"""Built-in plugins: locators."""
