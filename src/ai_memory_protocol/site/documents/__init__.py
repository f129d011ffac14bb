"""The pages that come from the workspace's RST files: their cards, lists, tables and graphs."""
