"""`run` and `demo`: the whole job, with no service."""

from pathlib import Path
from typing import Annotated

import typer

from chargewatch.cli.serving import serve_privately
from chargewatch.cli.shared.flag_groups import KEY, MODEL, reading_flags, settings_flags
from chargewatch.cli.shared.flags import PORT, OutFlag, PolicyFlag, PortFlag, ReaderFlag, ReferenceFlag
from chargewatch.cli.shared.terminal import ExitStatus, say
from chargewatch.cli.shared.wiring import current_settings, given_policy
from producers.options import ReadOptions


@settings_flags("data_dir", *KEY, *MODEL)
@reading_flags()
def run(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH", help="Files or folders; - is standard input.")],
    out: OutFlag,
    reference: ReferenceFlag = None,
    policy: PolicyFlag = None,
    reader: ReaderFlag = None,
    *,
    options: ReadOptions,
) -> None:
    """Judge files, close each period and write the reports. Never touches a service's ledger.

    Example: chargewatch run entries.csv --reference tables --out out
    """
    from chargewatch import outputs
    from chargewatch.cli.shared.job import run_job
    from chargewatch.cli.shared.submitter import Submitter
    from chargewatch.runtime.private import private_runtime
    from ledger import basis
    from policy.model.choosing import ASKS_A_MODEL
    from producers.pseudonym_key import load_key
    from producers.submission import Producer
    from schemas.patterns import Reader
    from worker.model.endpoint import endpoint_of

    settings, rules = current_settings(), given_policy(policy)
    endpoint = endpoint_of(settings) if reader in ASKS_A_MODEL else None
    key = load_key(settings)
    outputs.prepare(out)
    with private_runtime(settings, endpoint) as runtime:
        basis.join(runtime.ledger, policy=rules, reader=Reader(reader or "rules"))
        whole = run_job(runtime, Submitter(Producer(runtime.ledger, key), options), paths, reference, out)
    raise typer.Exit(ExitStatus.DONE if whole else ExitStatus.DONE_WITH_FAULTS)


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
    from chargewatch.cli.shared.job import run_job
    from chargewatch.cli.shared.submitter import Submitter
    from chargewatch.runtime.private import private_runtime
    from evals.generate.demo import write_demo
    from producers.submission import Producer

    outputs.prepare(out)
    say("The demo's timecards are synthetic.\n")
    with TemporaryDirectory(prefix="chargewatch-") as scratch, private_runtime(current_settings()) as runtime:
        folder = Path(scratch)
        write_demo(folder)
        files = sorted(path for path in folder.iterdir() if path.is_file())
        submitter = Submitter(Producer(runtime.ledger, token_bytes(32)), ReadOptions())
        run_job(runtime, submitter, files, folder / "reference", out)
        if serve:
            serve_privately(runtime, submitter.producer, current_settings(), port)
