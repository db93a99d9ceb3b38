"""A report as HTML: tables for a notebook, or one page that works offline."""
