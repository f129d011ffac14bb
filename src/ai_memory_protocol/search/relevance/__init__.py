"""What a question asks for, and how well each memory answers it by its words."""
