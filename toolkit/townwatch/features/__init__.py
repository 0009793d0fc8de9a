"""Featurizers fit a model on some posts, then turn any grouping of posts into a matrix."""
