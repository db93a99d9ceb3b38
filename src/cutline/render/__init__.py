"""Results as text, plots, HTML and JSON."""
