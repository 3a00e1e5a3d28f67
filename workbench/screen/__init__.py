"""An item as inert HTML, and the styles and script that make it a diff view on any page."""

from workbench.screen.assets import script, stylesheet
from workbench.screen.citations import citation_html, citation_line
from workbench.screen.markdown import markdown_html
from workbench.screen.panels import item_html, item_pieces

__all__ = [
    "citation_html",
    "citation_line",
    "item_html",
    "item_pieces",
    "markdown_html",
    "script",
    "stylesheet",
]
