"""App pages: the live pages of MCP servers, and those that the model writes."""
