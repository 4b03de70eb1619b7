"""Templates into responses."""

from datetime import UTC, datetime
from typing import Any
from urllib.parse import quote, unquote, urlencode

from fastapi import Request
from fastapi.responses import HTMLResponse, RedirectResponse, Response
from markupsafe import Markup

from board.views import wording
from monitoring.templating import templates_of
from schemas.access import Role

_NOTICE_COOKIE = "chargewatch_notice"


def link(path: str, **query: object) -> str:
    """Leaves out what is empty."""
    given = {name: value for name, value in query.items() if value not in (None, "")}
    return f"{path}?{urlencode(given)}" if given else path


_templates = templates_of("board")
_templates.globals.update(link=link)
_templates.filters.update(title_of=wording.title_of, with_code=wording.with_code, age=wording.age)


def compile_templates() -> None:
    """So that no page is slow the first time."""
    for template in _templates.list_templates():
        _templates.get_template(template)


def render(request: Request, template: str, status: int = 200, **values: Any) -> Response:
    user = getattr(request.state, "user", None)
    csrf = getattr(request.state, "csrf", "")
    notice = unquote(request.cookies.get(_NOTICE_COOKIE, ""))
    page = _templates.get_template(template).render(
        path=request.url.path,
        user=user,
        may_work=bool(user and user.role in (Role.ANALYST, Role.OPERATOR)),
        may_operate=bool(user and user.role is Role.OPERATOR),
        csrf=lambda: Markup('<input type="hidden" name="csrf" value="{}">').format(csrf),
        notice=notice,
        now=datetime.now(UTC),
        **values,
    )
    response = HTMLResponse(page, status)
    if notice:
        response.delete_cookie(_NOTICE_COOKIE)
    return response


def back(path: str, notice: str = "") -> Response:
    """The answer to a form: the next page, which shows `notice` once."""
    response = RedirectResponse(path, 303)
    if notice:
        response.set_cookie(_NOTICE_COOKIE, quote(notice), max_age=30, httponly=True, samesite="strict")
    return response


def attachment(name: str) -> dict[str, str]:
    return {"Content-Disposition": f'attachment; filename="{quote(name)}"'}
