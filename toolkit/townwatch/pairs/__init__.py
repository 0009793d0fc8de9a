"""Numbers that describe two areas."""
