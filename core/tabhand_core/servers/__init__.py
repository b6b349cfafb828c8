"""What models and users see of MCP servers. The connections are the host's."""
