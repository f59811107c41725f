"""HTML pages from Jinja templates. A page extends base.html, whose policy lets it fetch nothing."""

from functools import cache
from pathlib import Path
from typing import Any

from ..common import escaping

TEMPLATES = Path(__file__).with_name("templates")


def render(template: Path, **values: Any) -> str:
    """Every value stays text, unless the template marks it ``safe``."""
    return str(_environment(template.parent).get_template(template.name).render(values))


@cache
def _environment(folder: Path) -> Any:
    """It keeps compiled templates. A page that is too large is rendered again with less in it."""
    import jinja2

    return jinja2.Environment(
        loader=jinja2.FileSystemLoader([folder, TEMPLATES]),
        autoescape=True,
        finalize=lambda x: x if hasattr(x, "__html__") else escaping.visible(str(x)),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
