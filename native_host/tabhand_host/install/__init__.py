"""Registering the host with browsers, starting a browser, and finding out why they do not meet."""
