"""Items' blind views for a page. Colouring the diffs is most of the work of writing one."""

from collections.abc import Iterator, Sequence

from workbench.records.helpers import spare_cores, start_helpers
from workbench.records.item import Item
from workbench.screen import item_html

_MOST_ITEMS_FOR_ONE_PROCESS = 300
_MOST_HELPERS = 4
_CHUNK = 25


def view_of(item: Item | None) -> tuple[str, str]:
    """Return an item's title and its HTML. Both are empty where there is no item."""
    if item is None:
        return "", ""
    return item.title, item_html(item)


def views_of(items: Sequence[Item | None]) -> Iterator[tuple[str, str]]:
    """Return `view_of` each item. Many are begun at once on the other cores, while the caller works on."""
    if sum(item is not None for item in items) <= _MOST_ITEMS_FOR_ONE_PROCESS:
        return map(view_of, items)
    helpers = start_helpers(min(spare_cores(), _MOST_HELPERS))
    # As JSON, they reach another process sooner than pickled.
    texts = [item and item.model_dump_json() for item in items]
    return helpers.map(_view_of_json, texts, chunksize=_CHUNK)


def _view_of_json(text: str | None) -> tuple[str, str]:
    return view_of(Item.model_validate_json(text) if text else None)
