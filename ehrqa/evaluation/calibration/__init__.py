"""Fitting selection to a site's labels."""
