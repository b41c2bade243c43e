"""Renders the Jinja templates in resources/templates."""

from functools import cache
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined, select_autoescape

from id3desk.common.assets import get_asset_path
from id3desk.common.formatting import format_percent, truncate_text
from id3desk.evaluation.summary import describe_uncertainty

DEFAULT_MAX_TEXT_LENGTH = 80


def render_template(template_name: str, /, **context: Any) -> str:
    """Values are escaped in .html templates. An undefined variable raises an error."""
    return _get_environment().get_template(template_name).render(**context)


@cache
def _get_environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(get_asset_path("templates")),
        autoescape=select_autoescape(["html"]),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(
        repr=repr,
        format_percent=format_percent,
        format_integer="{:,}".format,
        describe_uncertainty=describe_uncertainty,
        truncate_text=lambda text, length=DEFAULT_MAX_TEXT_LENGTH: truncate_text(text, length),
    )
    return environment
