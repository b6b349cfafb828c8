"""The assistant itself: pydantic and trio only, with no socket, database or HTTP."""
