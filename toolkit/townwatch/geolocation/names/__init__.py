"""Finds place names in texts. Each stage works on a whole batch at once, as a table of words or of candidates."""
