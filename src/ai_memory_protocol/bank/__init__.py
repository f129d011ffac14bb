"""The memory bank: five sections of rows, each row a memory."""
