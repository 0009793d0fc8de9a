"""Scores every area from the surveyed ones, explains the result, and plans the next survey."""
