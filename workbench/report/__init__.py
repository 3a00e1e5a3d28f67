"""Verdicts and comparisons as files. `sections` says things once, and a module for each format renders them."""

from workbench.report.writing import write_html, write_junit, write_markdown, write_report

__all__ = ["write_html", "write_junit", "write_markdown", "write_report"]
