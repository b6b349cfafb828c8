"""A session's files and its skills, as one tree with no way out of it."""
