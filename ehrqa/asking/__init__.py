"""One message at a time, through the batch's own stages, with neither Ray nor files."""
