"""Verdicts and comparisons as files. `sections` says things once, and each format renders them."""

from workbench.report.writing import write_html, write_junit, write_markdown, write_report

__all__ = ["write_html", "write_junit", "write_markdown", "write_report"]
