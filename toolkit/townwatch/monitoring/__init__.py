"""Follows signals by area and period, and raises alerts."""
