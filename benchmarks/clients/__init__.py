"""Real agent clients, run against a scripted model."""
