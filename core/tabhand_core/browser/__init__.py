"""The page tools, and the tabs and documents that they work on."""
