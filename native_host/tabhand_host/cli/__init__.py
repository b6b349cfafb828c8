"""The `tabhand` command."""
