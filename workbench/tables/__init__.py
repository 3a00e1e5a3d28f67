"""Files as people save them, to one long table."""

from workbench.tables.echo import Echo
from workbench.tables.facts import FactsTable, read_facts
from workbench.tables.formats import Source, Sources, read_table, read_tables
from workbench.tables.items import match_items
from workbench.tables.labels import Labels, read_final, read_labels
from workbench.tables.results import Results, read_results
from workbench.tables.shape import Shape
from workbench.tables.spellings import as_number
from workbench.tables.table import Table
from workbench.tables.text import read_text
from workbench.tables.writing import check_table_path, csv_text, records_of, write_table

__all__ = [
    "Echo",
    "FactsTable",
    "Labels",
    "Results",
    "Shape",
    "Source",
    "Sources",
    "Table",
    "as_number",
    "check_table_path",
    "csv_text",
    "match_items",
    "read_facts",
    "read_final",
    "read_labels",
    "read_results",
    "read_table",
    "read_tables",
    "read_text",
    "records_of",
    "write_table",
]
