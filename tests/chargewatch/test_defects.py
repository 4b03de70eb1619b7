import subprocess
import sys


def test_a_defect_never_exits_with_a_status_that_says_done():
    broken = "from chargewatch.cli import main; main.app = lambda **_: 1 / 0; main.main()"
    done = subprocess.run([sys.executable, "-c", broken], capture_output=True, text=True, check=False)
    assert (done.returncode, done.stdout) == (2, "")
    assert "ZeroDivisionError" in done.stderr
