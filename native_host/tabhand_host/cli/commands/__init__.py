"""`tabhand NAME` runs the `command` in the module NAME."""
