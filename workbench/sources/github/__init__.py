"""Pull requests from GitHub and GitHub Enterprise."""
