"""The read and write transactions that every operation stands on."""
