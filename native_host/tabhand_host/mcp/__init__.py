"""Connections to MCP servers. Only `connection`, `transports` and `oauth` import the SDK, which is slow to load."""
