"""What the rules made of one entry: all that `show`, the board and the audit pack need."""

from typing import NamedTuple

from policy.decision import Findings
from schemas.determination import Reading, Subject
from schemas.facts import Facts


class Review(NamedTuple):
    subject: Subject
    facts: Facts
    findings: Findings
    reading: Reading
    reversed: bool = False  # a fully reversed row, or its reversal
