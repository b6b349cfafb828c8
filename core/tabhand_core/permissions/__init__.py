"""What a call may do, and when the user is asked."""
