"""What is derived from a session for people: titles, exports, pages and files."""
