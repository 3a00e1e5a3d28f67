"""Pull requests, and the bugs that they introduced, from a local git repository."""
