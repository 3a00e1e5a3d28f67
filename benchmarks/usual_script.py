"""What a researcher would write without the workbench: `agree LABELS`, or `gate REFERENCE RESULTS`.

Labels become integers first, and plain means are vectorised, so that the baseline is not slow for no reason.
"""

import sys
from itertools import combinations

import krippendorff
import numpy as np
import pandas as pd
from scipy.stats import bootstrap
from sklearn.metrics import cohen_kappa_score


def agree(labels):
    for question, rows in pd.read_csv(labels).groupby("question"):
        votes = coded(rows, "rater", rows.label.unique())
        show(question, "percent_agreement", np.mean, votes[0] == votes[1])
        show(question, "cohen_kappa", cohen_kappa_score, *votes)
        show(question, "krippendorff_alpha", alpha, *votes)


def gate(reference, results):
    ratings = pd.read_csv(f"{reference}/labels.csv").query("purpose == 'rating'").groupby("question")
    final = pd.read_csv(f"{reference}/reference.csv").groupby("question")
    for question, rows in pd.read_csv(results).groupby("question"):
        rated = ratings.get_group(question)
        names = rated.label.unique()
        [truth], runs = coded(final.get_group(question), "question", names), coded(rows, "run", names)
        show(question, "rater_alpha", alpha, *coded(rated, "rater", names))
        show(question, "agreement", np.mean, (runs == truth).mean(axis=0))
        show(question, "kappa", kappa_of_runs, truth, *runs)
        show(question, "stability", np.mean, np.mean([a == b for a, b in combinations(runs, 2)], axis=0))


def coded(rows, by, names):
    codes = rows.assign(label=pd.Index(names).get_indexer(rows.label))
    return codes.pivot(index=by, columns="item", values="label").to_numpy()


def alpha(*votes):
    return krippendorff.alpha(np.array(votes), level_of_measurement="nominal")


def kappa_of_runs(truth, *runs):
    return cohen_kappa_score(np.tile(truth, len(runs)), np.concatenate(runs))


def show(question, name, statistic, *data):
    found = bootstrap(data, statistic, paired=True, n_resamples=2000, method="percentile", rng=0)
    print(question, name, statistic(*data), *found.confidence_interval)


if __name__ == "__main__":
    {"agree": agree, "gate": gate}[sys.argv[1]](*sys.argv[2:])
