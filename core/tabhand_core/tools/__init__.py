"""What a tool is, and the one pipeline that every call goes through."""
