"""A run, and the loop that drives it with a model."""
