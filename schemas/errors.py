"""Errors that a user can act on. Each message gives the cause and the remedy, and is shown as it is."""


class ChargewatchError(Exception):
    """Nothing was done, and the message says why and what to do."""


class InputRefused(ChargewatchError):
    """A whole file or request cannot be read."""


class PolicyInvalid(ChargewatchError):
    """A policy file does not load."""


class LedgerUnavailable(ChargewatchError):
    """Redis is unreachable, full or too far behind. The same call may work later."""


class LedgerDisagrees(ChargewatchError):
    """This process has another policy, reader, key or format than the ledger holds."""


class NotFound(ChargewatchError):
    """The ledger holds no such entry, period or receipt."""


class Conflict(ChargewatchError):
    """Someone or something else changed it first. Look again, then act."""
