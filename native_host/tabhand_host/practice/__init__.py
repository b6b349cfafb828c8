"""A small site on loopback to try Tabhand on: a form, a paged table and an article."""
