"""`run` and `demo`: the whole job, with no service."""

from pathlib import Path
from typing import Annotated

import typer

from chargewatch.cli import reading_flags as reading
from chargewatch.cli.common import (
    REJECTED_SOME,
    DataDirFlag,
    OutFlag,
    PolicyFlag,
    ReaderFlag,
    ReferenceFlag,
    given_policy,
    say,
    settings_from,
)
from chargewatch.cli.serving import PORT, PortFlag, serve_privately
from producers.options import ReadOptions


def run(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH", help="Files or folders; - is standard input.")],
    out: OutFlag,
    reference: ReferenceFlag = None,
    policy: PolicyFlag = None,
    reader: ReaderFlag = None,
    mapping: reading.MappingFlag = None,
    date_order: reading.DateOrderFlag = None,
    employee: reading.EmployeeFlag = None,
    decimal_mark: reading.DecimalMarkFlag = None,
    duration_unit: reading.DurationUnitFlag = None,
    sheet: reading.SheetFlag = None,
    encoding: reading.EncodingFlag = None,
    data_dir: DataDirFlag = None,
) -> None:
    """Judge files, close each period and write the reports. Never touches a service's ledger.

    Example: chargewatch run entries.csv --reference tables --out out
    """
    from chargewatch import outputs
    from chargewatch.cli.feeding import Feed
    from chargewatch.cli.job import run_job
    from chargewatch.runtime.private import private_runtime
    from ledger import basis
    from policy.model.choosing import ASKS_A_MODEL
    from producers.pseudonyms import load_key
    from producers.submission import Producer
    from schemas.patterns import Reader
    from worker.model.endpoint import endpoint_of

    settings, rules = settings_from(data_dir=data_dir), given_policy(policy)
    options = ReadOptions(mapping, date_order, employee, decimal_mark, duration_unit, sheet, encoding)
    endpoint = endpoint_of(settings) if reader in ASKS_A_MODEL else None
    key = load_key(settings)
    outputs.prepare(out)
    with private_runtime(settings, endpoint) as runtime:
        basis.join(runtime.ledger, policy=rules, reader=Reader(reader or "rules"))
        whole = run_job(runtime, Feed(Producer(runtime.ledger, key), options), paths, reference, out)
    raise typer.Exit(0 if whole else REJECTED_SOME)


def demo(
    out: OutFlag = Path("out/demo"),
    serve: Annotated[bool, typer.Option("--serve", help="Then open the board on that data.")] = False,
    port: PortFlag = PORT,
) -> None:
    """Make up a quarter of timecards and take it through the whole pipeline.

    Example: chargewatch demo
    """
    from secrets import token_bytes
    from tempfile import TemporaryDirectory

    from chargewatch import outputs
    from chargewatch.cli.feeding import Feed
    from chargewatch.cli.job import run_job
    from chargewatch.runtime.private import private_runtime
    from evals.generate.demo import write_demo
    from producers.submission import Producer

    outputs.prepare(out)
    say("The demo's timecards are synthetic.\n")
    with TemporaryDirectory(prefix="chargewatch-") as scratch, private_runtime(settings_from()) as runtime:
        folder = Path(scratch)
        write_demo(folder)
        files = sorted(path for path in folder.iterdir() if path.is_file())
        feed = Feed(Producer(runtime.ledger, token_bytes(32)), ReadOptions())
        run_job(runtime, feed, files, folder / "reference", out)
        if serve:
            serve_privately(runtime, feed.producer, settings_from(), port)
