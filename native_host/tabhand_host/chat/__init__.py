"""Sessions and their runs in a running host."""
