"""The tree as one SELECT statement. Only `generate_sql` imports sqlglot, which loads slowly."""

from collections.abc import Iterator

from id3desk.common.progress import ProgressCallback
from id3desk.export.formats.sql.dialects import DIALECTS, get_dialect
from id3desk.export.formats.sql.table_name import DEFAULT_TABLE, parse_table_name
from id3desk.tree.model import TreeModel

__all__ = ["DEFAULT_TABLE", "DIALECTS", "generate_sql"]


def generate_sql(
    model: TreeModel,
    progress: ProgressCallback,
    dialect: str | None = None,
    table: str = DEFAULT_TABLE,
) -> Iterator[str]:
    """Yield the query. Without `dialect`, it runs in SQLite, PostgreSQL and DuckDB alike."""
    from id3desk.export.formats.sql.query import render_query  # only SQL export needs it

    yield render_query(model, get_dialect(dialect), parse_table_name(table), progress)
