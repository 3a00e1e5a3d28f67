"""From a reference set and results to metrics, verdicts, plans, diagnostics and comparisons."""
