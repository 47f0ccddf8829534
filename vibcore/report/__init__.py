"""Charts, shared with the pages, and the reports."""
