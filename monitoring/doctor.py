"""Checks a deployment, and gives the remedy for each fault."""

import os
import shutil
import stat
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from ledger import alarms, basis, status
from ledger.connection import Ledger
from ledger.model import calls, switch
from monitoring.alarms.conditions import FROM_EVENTS, Look, holding
from monitoring.alarms.monitor import look_at
from monitoring.alarms.webhook import Webhook
from monitoring.wording import counted
from policy.model.choosing import ASKS_A_MODEL
from schemas.alarms import Alarm
from schemas.errors import ChargewatchError
from schemas.settings import Settings
from schemas.tables import Table

_MAX_SKEW_SECONDS = 30
_MIN_FREE_BYTES = 10**9
_FAULTS = (Alarm.NO_WORKER, Alarm.OLD_BACKLOG, Alarm.DEAD_LETTERS, Alarm.LEDGER_FILLING)


class Check(NamedTuple):
    """A fault loses or holds up entries. A warning weakens the answers or the watch on them."""

    name: str
    result: Literal["ok", "warning", "fault"]
    found: str
    remedy: str | None = None


def check_machine(settings: Settings, key_file: Path) -> Iterator[Check]:
    folder = next(
        each for each in (settings.data_dir, *settings.data_dir.absolute().parents) if os.access(each, os.F_OK)
    )
    if not (folder.is_dir() and os.access(folder, os.W_OK | os.X_OK)):
        remedy = "Set CHARGEWATCH_DATA_DIR to a folder that this user can write to."
        yield Check("data-folder", "fault", f"{settings.data_dir} cannot be written.", remedy)
        return
    free = shutil.disk_usage(folder).free
    found = f"{settings.data_dir} has {free / 1e9:.1f} GB free."
    yield _either("data-folder", free >= _MIN_FREE_BYTES, found, "Free some space: Redis stops on a full disk.")
    if key_file.exists() and key_file.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO):
        yield Check("key-file", "fault", "Other users can open the pseudonym key.", f"Run `chmod 600 {key_file}`.")
    if settings.alarm_webhook:
        try:
            Webhook(settings.alarm_webhook.get_secret_value())
        except ChargewatchError as error:
            yield from_error("webhook", error)


def check_ledger(ledger: Ledger, settings: Settings, key_fingerprint: str | None) -> Iterator[Check]:
    look = look_at(ledger, settings)
    yield Check("redis", "ok", f"Redis at {ledger.address} answers.")
    lapses = status.durability_warnings(ledger)
    yield from (Check("durability", "fault", *_cause_and_remedy(lapse)) for lapse in lapses)
    skew = abs(time.time() - ledger.now())
    found = f"This machine's clock is {skew:.0f} seconds from Redis's."
    yield _either("clock", skew <= _MAX_SKEW_SECONDS, found, "Set both from a time server.")
    yield from _key(ledger, key_fingerprint)
    yield from _basis(look)
    yield from _model(ledger, settings)
    yield from _watch(ledger, look)


def from_error(name: str, error: ChargewatchError) -> Check:
    return Check(name, "fault", *_cause_and_remedy(str(error)))


def _key(ledger: Ledger, fingerprint: str | None) -> Iterator[Check]:
    if not (stored := basis.key_fingerprint(ledger)):
        return
    remedy = "To submit from here, set CHARGEWATCH_PSEUDONYM_KEY to it, or CHARGEWATCH_DATA_DIR to its folder."
    if fingerprint == stored:
        yield Check("key", "ok", "The pseudonym key is the ledger's.")
    elif fingerprint:
        yield Check("key", "fault", "The ledger's entries were stored with another pseudonym key.", remedy)
    else:
        yield Check("key", "warning", "The ledger's pseudonym key is not on this machine.", remedy)


def _basis(look: Look) -> Iterator[Check]:
    today = look.vitals.now.date()
    period = look.calendar.period_on(today)
    found = f"Today is in {period.name}." if period else "No period of the policy covers today."
    yield _either(
        "calendar", bool(period), found, "Add periods to the policy, then run `chargewatch policy apply FILE`."
    )
    needed = (Table.CHARGE_NUMBERS, Table.ROSTER, Table.AMENDMENTS)
    absent = ", ".join(table for table in needed if table not in look.vitals.tables)
    found = f"Rows are not fully checked without these tables: {absent}." if absent else "The tables are loaded."
    yield _either("tables", not absent, found, "Send them with `chargewatch submit --reference DIR`.")


def _model(ledger: Ledger, settings: Settings) -> Iterator[Check]:
    if (reader := basis.current(ledger).reader) not in ASKS_A_MODEL:
        return
    if not settings.model:
        remedy = "Set CHARGEWATCH_MODEL wherever a worker runs."
        yield Check("model", "warning", f"The reader is {reader}, and no model is set here.", remedy)
    if not switch.read(ledger).on:
        yield Check("model", "warning", "The model is switched off.", "Switch it on with `chargewatch ai on`.")
    if calls.totals(ledger).breaker_open:
        remedy = "Check it, CHARGEWATCH_MODEL_BASE_URL and CHARGEWATCH_MODEL_API_KEY."
        yield Check("model", "fault", "The model's server keeps failing, so calls are paused.", remedy)


def _watch(ledger: Ledger, look: Look) -> Iterator[Check]:
    running, state = alarms.monitor_running(ledger), look.vitals.status
    if state.workers:
        yield Check("workers", "ok", f"{counted(state.workers, 'worker')} running, {state.pending:,} pending.")
    found = "A monitor is running." if running else "No monitor is running, so no alarm is raised or cleared."
    yield _either("monitor", running, found, "Start one with `chargewatch monitor`.")
    if unsent := alarms.unsent(ledger):
        remedy = "Check CHARGEWATCH_ALARM_WEBHOOK, and `webhook.failed` in the monitor's log."
        yield Check("webhook", "warning", f"The webhook has yet to take {counted(unsent, 'message')}.", remedy)
    for alarm in holding(look):
        if running or alarm.alarm not in FROM_EVENTS:
            yield Check(alarm.alarm, "fault" if alarm.alarm in _FAULTS else "warning", alarm.summary, alarm.remedy)


def _either(name: str, sound: bool, found: str, remedy: str) -> Check:
    return Check(name, "ok", found) if sound else Check(name, "warning", found, remedy)


def _cause_and_remedy(message: str) -> tuple[str, str]:
    cause, _, remedy = message.partition(". ")
    return f"{cause}.", remedy
