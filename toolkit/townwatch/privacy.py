"""Areas, never people."""

FEWEST_AUTHORS = 5
"""No shared output holds text, or a figure made from text, that rests on fewer authors."""
