"""Native messaging, and the WebSocket for local agents."""
