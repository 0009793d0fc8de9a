"""Reads the files that people have into the workspace."""
