"""The alarms that the monitor raises."""

from enum import StrEnum


class Alarm(StrEnum):
    SILENT_FEED = "silent-feed"
    STALE_TABLE = "stale-table"
    OLD_BACKLOG = "old-backlog"
    NO_WORKER = "no-worker"
    DEAD_LETTERS = "dead-letters"
    LEDGER_FILLING = "ledger-filling"
    LEDGER_UNREACHABLE = "ledger-unreachable"
    REJECTIONS = "rejections"
    FLAG_RATE = "flag-rate"
    UNDECIDED_RATE = "undecided-rate"
    BREACH = "breach"
    INVENTED_QUOTE = "invented-quote"
    BUDGET_SPENT = "budget-spent"
    OVERDUE_CLOSE = "overdue-close"
