"""Keyed pseudonyms. Without the key, a reference cannot be traced to a name by guessing names."""

import hmac
import re
from collections.abc import Sequence
from hashlib import blake2b

from producers.names import ADDRESS, SOMEBODY, OwnNames, mentions, name_key, own_names
from producers.values.text import Memo, bare
from schemas.policy import Policy
from schemas.tables import Person

_DIGITS = 15  # among 100,000 people, two share a reference once in 200,000 keys
_UNSPACED_SCRIPT = re.compile(r"[\u0e00-\u0e7f\u3040-\u9fff\uac00-\ud7af ]{2,}")


class Pseudonyms:
    """References for people, and prose with references in the place of their names."""

    def __init__(self, key: bytes, policy: Policy, people: Sequence[Person] = ()) -> None:
        self._prefix = policy.procedure.employee_prefix
        self._own_form = re.compile(rf"{re.escape(self._prefix)}([0-9]+)", re.I)
        self._reference_key, self._alias_key, self._content_key = (
            hmac.digest(key, purpose, "sha256") for purpose in (b"reference", b"alias", b"content")
        )
        self._people: dict[str, str] = {}
        for employee, alias in people:
            if self._people.setdefault(alias, employee) != employee:
                self._people[alias] = SOMEBODY  # a name that two people share joins neither
        self._look_up = Memo(lambda key: self._people.get(self._digest(key))).__getitem__

    def reference(self, name: str) -> str:
        """A reference in the policy's form is kept. Anything else gets one, the same for every spelling."""
        key = name_key(name)
        if self._people and (known := self._look_up(key)) and known != SOMEBODY:
            return known
        if kept := self._own_form.fullmatch(re.sub("[‐‑‒–—−]", "-", bare(name)).replace(" ", "")):
            return self._prefix + kept[1]
        number = int.from_bytes(hmac.digest(self._reference_key, key.encode(), "sha256"))
        return f"{self._prefix}{number % 10**_DIGITS:0{_DIGITS}}"

    def is_reference(self, name: str) -> bool:
        return self._own_form.fullmatch(name.strip()) is not None

    def alias(self, name: str) -> str:
        """What the people table stores in the place of a name."""
        return self._digest(name_key(name))

    def content_digest(self, content: str) -> bytes:
        """Keyed, since an id made from a row would otherwise confirm a guess at what the row says."""
        return blake2b(content.encode(), key=self._content_key, digest_size=10).digest()

    def scrub(self, text: str, employee: str = SOMEBODY, names: Sequence[str] = ()) -> str:
        """Replaces addresses, everyone in the people table, and the `names` by which `employee` goes."""
        own = own_names(tuple(name for name in names if name and not self.is_reference(name)))
        if "@" in text:
            text = ADDRESS.sub(lambda address: self._addressee(address[0], own, employee), text)
        if not text.isascii():
            for key in filter(_UNSPACED_SCRIPT.fullmatch, sorted(own.keys)):
                text = text.replace(key, employee).replace(key.replace(" ", ""), employee)
        if not (self._people or own.may_be_in(text)):
            return text
        pieces, copied = [], 0
        for mention in mentions(text, own, employee, self._look_up if self._people else None):
            pieces += [text[copied : mention.start], mention.reference]
            copied = mention.end
        return "".join([*pieces, text[copied:]])

    def _addressee(self, address: str, own: OwnNames, employee: str) -> str:
        key = name_key(address)
        return employee if key in own.keys else self._look_up(key) or "[address]"

    def _digest(self, key: str) -> str:
        return blake2b(key.encode(), key=self._alias_key, digest_size=12).hexdigest()
