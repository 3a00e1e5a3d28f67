"""Arrays in, estimates out; and sampling. Nothing here knows about pull requests or files.

A function of label codes returns a `Statistic`, and its `estimate(design)` gives the number and its interval:

    runs.agreement(reference, answers).estimate(Design(confidence=0.95, seed=7, clusters=repositories))
    Ratings.from_table(items_by_raters, labels=4).krippendorff_alpha().estimate()
    paired_difference(runs.kappa(reference, new, labels=4), runs.kappa(reference, old, labels=4)).estimate()
"""
