"""Runs app pages for the manager in `tabhand_core.apps`: serves them, feeds them and answers them."""
