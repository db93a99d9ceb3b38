"""Tables in files: CSV and its kin, Parquet, Excel and JSON Lines, as people really save them."""

from cutline.sources.files.join import join_by_id
from cutline.sources.files.labels import find_class
from cutline.sources.files.source import Form, Role
from cutline.sources.files.table import Table, open_table

__all__ = ["Form", "Role", "Table", "find_class", "join_by_id", "open_table"]
