"""What the commands know about the memories, read once for a build. Nothing here is HTML."""
