"""Runs that were saved, and their replay with no model."""
