"""VeeReview, as we read its description by Dautovi and Wu (arXiv:2610.29143). It is not their code."""
