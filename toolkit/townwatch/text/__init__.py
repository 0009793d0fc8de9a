"""Splits text into words and tokens."""
