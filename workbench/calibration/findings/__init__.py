"""Did a review find the known bugs? Findings beside bugs, who says that they match, and the scores."""
