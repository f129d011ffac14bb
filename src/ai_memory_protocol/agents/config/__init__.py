"""Reading and editing a client's settings files, with the user's own text kept."""
