"""Arrays in, estimates out; and sampling. Nothing here knows about pull requests or files."""
