"""Pull requests from the tables of the AIDev data set."""
