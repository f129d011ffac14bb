"""Reading the structure of rule files and decision records."""
