"""Workflow files, their replays in this host, and their schedules."""
