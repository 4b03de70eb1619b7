"""Every Redis key of the ledger. The Lua scripts are given the plain ones by name, as `K.NAME`."""

from datetime import date

PREFIX = "cw:"
FORMAT = 1

META = "cw:meta"  # hash: format, key fingerprint, policy version, reader, basis, reference version, archived periods
UNFINISHED = "unfinished"  # a field of META while a backup is being restored
BACKING_UP = "cw:backing-up"  # string that expires: producers wait while it is there
SEQUENCE = "cw:sequence"  # counter: orders every change

ENTRIES = "cw:entries"  # hash: entry id -> the winning Version
VERSIONS = "cw:versions"  # hash: entry id -> every Version, for entries with more than one
REMOVED = "cw:removed"  # set: entry ids that were superseded or withdrawn
RECORDS = "cw:records"  # index of the entries that are records
NUMBERS = "cw:numbers"  # set: charge numbers that have rows

PENDING = "cw:pending"  # hash: entry id -> sequence number of the last change that bears on it
INTAKE = "cw:intake"  # stream: packets of pending entry ids
GROUP = "workers"
DEAD = "cw:dead"  # hash: entry id -> reason
WALKS = "cw:walks"  # list: index ranges whose entries are still to be made pending
STALE = "cw:stale"  # hash: subject (a ceiling or a flat line) -> sequence number of its last change
SWEPT = "cw:swept"  # hash: subject -> the sequence number that it was last worked out at
DERIVED = "cw:derived"  # hash: subject -> its crossings or flat line
WORKERS = "cw:workers"  # sorted set: worker name by when it was last seen

ANSWERS = "cw:answers"  # hash: entry id -> "sequence Revision"
HISTORY = "cw:history"  # hash: entry id -> its earlier answers, a line each
OPINIONS = "cw:opinions"  # hash: entry id -> its models' and analysts' Opinions
EVENTS = "cw:events"  # stream

POLICIES = "cw:policies"  # hash: policy version -> TOML
POLICY_LOG = "cw:policy-log"  # list: PolicyChange
REFERENCES = "cw:references"  # hash: reference version -> ReferenceState
TABLES = "cw:tables"  # hash: content hash -> a compressed Reference that holds one table or the note readings
TABLES_SENT = "cw:tables-sent"  # hash: "table<tab>source" -> when it was last submitted, changed or not

PERIODS = "cw:periods"  # set: periods that have answers
CLOSED = "cw:closed"  # hash: period -> the policy version that it keeps
CHANGED = "cw:changed"  # hash: period -> sequence number of its last changed answer
REPORTED = "cw:reported"  # hash: period -> sequence number of its last report
REPORTED_REFERENCES = "cw:reported-references"  # set: the reference versions that reports were made under

AI_TURNS = "cw:ai:turns"  # list: each Turn of the model's switch; the last one stands
AI_SUPPLIER = "cw:ai:supplier"  # string: the Supplier in use
ASKS = "cw:ai:asks"  # sorted set: questions for the model by when they are due, or their lease ends
WAITING = "cw:ai:waiting:"  # and a question; set: the entry ids that wait for it
HELD = "cw:ai:held"  # hash: entry id -> period, while its answer waits for a call; never also in PENDING
UNANSWERED = "cw:ai:unanswered"  # hash: question -> Failure
BREAKER = "cw:ai:breaker"  # hash: failures in a row, open_until, paused_until
CALL_DAYS = "cw:ai:call-days"  # hash: UTC day -> calls made
CALL_TOTALS = "cw:ai:call-totals"  # hash: sums over all calls
DRILL = "cw:ai:drill"  # string: the Drill that is running
DRILLS = "cw:ai:drills"  # list: finished Drills

RECEIPTS = "cw:receipts"  # hash: receipt id -> Receipt
CURSORS = "cw:cursors"  # hash: feed name -> position

ACCOUNTS = "cw:accounts"  # hash: name -> Account
TOKENS = "cw:tokens"  # hash: a token's SHA-256 -> Token

CASEWORK = "cw:casework"  # hash: the last event that cases and figures reflect, and a turn that counts their changes
CASES = "cw:cases"  # hash: case id -> Case
CASE_TURNS = "cw:case-turns"  # sorted set: case id by the turn of its last change
CASES_OF = "cw:cases-of"  # hash: flagged or undecided entry id -> its cases' ids
RECENT_RECEIPTS = "cw:recent-receipts"  # list: the last few receipt ids, newest first
DECIDING = "cw:deciding"  # lock, expiring: held while an analyst's reading is checked and stored

COUNTERS = "cw:counters"  # hash: name -> running total of the events
MONITOR = "cw:monitor"  # string that expires: the monitor at work
MONITOR_GROUP = "monitor"
HOURLY = "cw:hourly"  # hash: "hour<tab>name" -> count
LATEST = "cw:latest"  # hash: event name -> id of the last one that the monitor read
ALARMS = "cw:alarms"  # hash: "alarm<tab>subject" -> "event id AlarmRaised"
OUTBOX = "cw:outbox"  # list: "event id event", for the webhook
PILOTS = "cw:pilots"  # list: Pilot


# An index is a sorted set, read by lexical range, whose members start "YYYY-MM-DD<tab>entry id".
def by_employee(employee: str) -> str:
    """Members go on with the charge number, and `+` where the window may reach another day."""
    return f"cw:by-employee:{employee}"


def by_number(charge_number: str) -> str:
    """Members go on with the hours."""
    return f"cw:by-number:{charge_number}"


def by_source(source: str) -> str:
    return f"cw:by-source:{source}"


def days(first: date = date.min, last: date = date.max) -> tuple[str, str]:
    """The bounds of an index's members on those days."""
    return f"[{first}", f"({last}\n"


def totals(charge_number: str) -> str:
    """Hash: "YYYY-MM-DD+" and "YYYY-MM-DD-" -> the day's positive and negative hours."""
    return f"cw:totals:{charge_number}"


def period_entries(period: str) -> str:
    """Set: every entry id that was ever answered in the period."""
    return f"cw:period-entries:{period}"


def period_employees(period: str) -> str:
    return f"cw:period-employees:{period}"


def awaiting_restore(period: str) -> str:
    """Set: entry ids to be judged once an archived period is back."""
    return f"cw:awaiting-restore:{period}"


def scratch(name: str) -> str:
    """Expiring: a command's work in progress, which is no part of the ledger."""
    return f"cw:scratch:{name}"


def closes(period: str) -> str:
    """List: a StoredClose for each revision of the report."""
    return f"cw:closes:{period}"


def receipt_entries(receipt: str) -> str:
    """List: packets of the entry ids that a submission changed."""
    return f"cw:receipt-entries:{receipt}"


def receipt_rejections(receipt: str) -> str:
    return f"cw:receipt-rejections:{receipt}"


def table_of(table: str, source: str | None) -> str:
    return f"{table}\t{source or ''}"


def pilot(number: int) -> str:
    """Hash: `study`, `aggregate` and each `record N` of the sample."""
    return f"cw:pilot:{number}"


def pilot_verdicts(number: int) -> str:
    return f"cw:pilot-verdicts:{number}"


def ceiling_subject(charge_number: str) -> str:
    return f"ceiling\t{charge_number}"


def flat_line_subject(period: str, employee: str) -> str:
    return f"flat-line\t{period}\t{employee}"


def session(digest: str) -> str:
    """String, expiring: a Session."""
    return f"cw:session:{digest}"


def invitation(digest: str) -> str:
    """String, expiring: marks a link that may create the first account."""
    return f"cw:invitation:{digest}"


def attempts(digest: str) -> str:
    """Counter, expiring: sign-in attempts by one name or from one address."""
    return f"cw:attempts:{digest}"


def actions(period: str | None) -> str:
    """List: every Action on a period, or on the service as a whole."""
    return f"cw:actions:{period or ''}"


def case_actions(case: str) -> str:
    return f"cw:case-actions:{case}"


def case_entries(case: str) -> str:
    """Index of a case's entries."""
    return f"cw:case-entries:{case}"


def period_cases(period: str) -> str:
    """Set: case ids."""
    return f"cw:period-cases:{period}"


def figures(period: str, table: str) -> str:
    """Hash of counters; `casework.figures` lists the tables."""
    return f"cw:figures:{table}:{period}"
