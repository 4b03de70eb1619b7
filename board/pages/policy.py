"""The rules in force, and their history."""

from difflib import unified_diff
from itertools import islice

from fastapi import APIRouter, Request, Response

from board.access import Viewer
from board.context import TheBoard
from board.rendering import render
from ledger import basis as bases
from monitoring import wording
from schemas.errors import NotFound

router = APIRouter()


@router.get("/policy")
def policy(request: Request, user: Viewer, board: TheBoard, version: str = "") -> Response:
    basis, history = bases.current(board.ledger), bases.policy_history(board.ledger)
    versions = [change.version for change in history]
    if version and version not in versions:
        raise NotFound("The ledger has never had that policy. Choose one from the history on the Policy page.")
    shown = bases.stored_policy(board.ledger, version) if version else basis.policy
    replaced = dict(zip(versions[1:], versions, strict=False)).get(shown.version)
    changes = _changes(bases.stored_policy(board.ledger, replaced).text, shown.text) if replaced else []
    return render(
        request, "policy.html", policy=shown, basis=basis, rules=wording.rules(shown), history=history, changes=changes
    )


def _changes(old: str, new: str) -> list[str]:
    lines = unified_diff(old.splitlines(), new.splitlines(), n=0, lineterm="")
    return [line for line in islice(lines, 2, None) if not line.startswith("@@")]
