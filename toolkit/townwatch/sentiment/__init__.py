"""Scores each post once with each sentiment tool."""
