"""Tests rankers on areas that they did not see."""
