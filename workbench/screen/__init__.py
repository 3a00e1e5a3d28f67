"""An item as HTML in which nothing is live: no script, image, link or form."""

from workbench.screen.markdown import markdown_html
from workbench.screen.panels import item_html, stylesheet

__all__ = ["item_html", "markdown_html", "stylesheet"]
