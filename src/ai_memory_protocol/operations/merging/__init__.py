"""Bringing branches together: the merge driver, resolving conflicts, and tidying."""
