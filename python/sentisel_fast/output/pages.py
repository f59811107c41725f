"""HTML pages from Jinja templates. A page extends base.html, whose policy lets it fetch nothing."""

from pathlib import Path
from typing import Any

from ..common import escaping

TEMPLATES = Path(__file__).with_name("templates")


def render(template: Path, **values: Any) -> str:
    """Every value stays text, unless the template marks it ``safe``."""
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader([template.parent, TEMPLATES]),
        autoescape=True,
        finalize=lambda x: x if hasattr(x, "__html__") else escaping.visible(str(x)),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template(template.name).render(values)
