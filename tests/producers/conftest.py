import pytest

from policy.loading import builtin_policy
from producers.options import ReadOptions
from producers.pseudonyms import Pseudonyms
from producers.sources import open_source
from schemas.entries import Arrival, Rejected, Skipped


class Reading:
    def __init__(self, source):
        outcomes = list(source)
        assert len(outcomes) == source.rows
        self.source = source
        self.entries = [each.entry for each in outcomes if isinstance(each, Arrival)]
        self.numbers = [each.row for each in outcomes if isinstance(each, Arrival)]
        self.skipped = [each.reason for each in outcomes if isinstance(each, Skipped)]
        self.rejected = [each for each in outcomes if isinstance(each, Rejected)]

    @property
    def only(self):
        assert (len(self.entries), self.rejected) == (1, [])
        return self.entries[0]


@pytest.fixture(scope="session")
def pseudonyms():
    return Pseudonyms(b"key", builtin_policy())


@pytest.fixture(scope="session")
def read(tmp_path_factory, pseudonyms):
    """Reads text, bytes or a path as a file of entries."""
    scratch = tmp_path_factory.mktemp("read") / "export.csv"

    def read_content(content, **options):
        if isinstance(content, str | bytes):
            scratch.write_bytes(content.encode() if isinstance(content, str) else content)
            content = scratch
        return Reading(open_source(content, ReadOptions(**options), pseudonyms))

    return read_content
