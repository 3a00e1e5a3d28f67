"""A study: the working folder of one labelling effort, from its pool of pull requests to its sealed set."""
