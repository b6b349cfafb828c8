"""What is sent to a model, derived from the records, and how it is kept within the window."""
