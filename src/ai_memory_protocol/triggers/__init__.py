"""Rules that speak up when a shell command or new code matches their pattern."""
