"""What a repository has already written down, offered as memories."""
