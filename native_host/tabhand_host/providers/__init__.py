"""Models behind HTTP: the stored connections, and the five dialects that reach them."""
