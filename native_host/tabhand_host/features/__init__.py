"""Each module has an `attach(host)`, which registers the methods and tools of one feature."""
