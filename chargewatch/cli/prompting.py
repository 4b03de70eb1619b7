"""`prompt`: what a model would be sent."""

import json
import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from chargewatch.cli.shared.flag_groups import KEY, LEDGER, MODEL, settings_flags
from chargewatch.cli.shared.flags import PolicyFlag
from chargewatch.cli.shared.terminal import say, say_json
from chargewatch.cli.shared.wiring import current_settings, open_ledger
from schemas.errors import ChargewatchError

if TYPE_CHECKING:
    from schemas.policy import Policy
    from schemas.settings import Settings


@settings_flags(*LEDGER, *KEY, *MODEL)
def prompt(
    entry: Annotated[str, typer.Argument(metavar="ENTRY", help="An entry's id, or a file of records.")],
    as_json: Annotated[
        bool, typer.Option("--json", help="Print the request's body for the model that is set.")
    ] = False,
    policy: PolicyFlag = None,
) -> None:
    """Show exactly what a model would be sent about an entry. Nothing is sent.

    Example: chargewatch prompt TC-1003
    """
    from policy.loading import load_policy
    from policy.model.prompts import entry_prompt
    from worker.model.answering import prompts_for
    from worker.model.client import request_body
    from worker.model.endpoint import endpoint_of

    settings = current_settings()
    if os.path.isfile(entry):  # noqa: PTH113 - pathlib raises on an id too long to be a file's name
        rules = load_policy(policy)
        prompts = [entry_prompt(record, rules) for record in _records_in(Path(entry), settings, rules)]
    elif policy:
        raise ChargewatchError("A stored entry is read under the ledger's policy. Leave out --policy.")
    else:
        prompts = prompts_for(open_ledger(), entry)
    for each in prompts:
        if as_json:
            say_json(json.dumps(request_body(each, endpoint_of(settings))))
        else:
            say(f"{each.system}\n{each.user}")


def _records_in(path: Path, settings: "Settings", policy: "Policy") -> list[str]:
    """As they would be stored, with pseudonyms in the place of names."""
    from producers.options import ReadOptions
    from producers.pseudonym_key import load_key
    from producers.pseudonyms import Pseudonyms
    from producers.sources import open_source
    from schemas.entries import Arrival, Record, Rejected

    records = []
    for outcome in open_source(path, ReadOptions(), Pseudonyms(load_key(settings), policy)):
        if isinstance(outcome, Rejected):
            raise ChargewatchError(f"{path}, row {outcome.row}: {outcome.reason}")
        if isinstance(outcome, Arrival):
            if not isinstance(outcome.entry, Record):
                raise ChargewatchError(f"{path} holds rows, which are read with the tables. Submit it, and give an id.")
            records.append(outcome.entry.text)
    return records
