from datetime import date

from hypothesis import given, settings
from hypothesis import strategies as st

from policy.loading import builtin_policy, parse_policy
from tests.workbench import Workbench, row
from worker import draining

# A period of three working days, so that flat lines are common.
POLICY = parse_policy(
    builtin_policy().text.replace("from = 2026-03-30, to = 2026-06-19", "from = 2026-04-06, to = 2026-04-08")
)
DAYS = [date(2026, 4, day) for day in (6, 7, 8)]

rows = st.builds(
    lambda window, **values: row(start=window[0], end=window[1], **values),
    entry_id=st.sampled_from("ABCDEFGHIJ"),
    employee=st.sampled_from(["EMP-1", "EMP-1", "EMP-2"]),
    charge_number=st.sampled_from(["CN-1", "CN-1", "CN-2"]),
    date_worked=st.sampled_from(DAYS),
    hours=st.sampled_from([8, 8, 8, 9, -8, 0]),
    recorded=st.sampled_from(["", "2026-04-08", "2026-04-20"]),
    exception_code=st.sampled_from(["", "", "EX-31"]),
    window=st.sampled_from([("", ""), ("", ""), ("05:00", "13:00"), ("22:00", "06:00")]),
)
tables = st.builds(
    lambda parent, own, end, as_of, effective, raised, seat: {
        "charge_numbers": "charge_number,end,ceiling_hours,opening_hours,parent,opening_as_of\n"
        f"P,2026-04-0{end},{parent},4,,{as_of}\nCN-1,,{own},,P,\nCN-2,,,,P,\n",
        "amendments": f"amendment,charge_number,effective,new_end,new_ceiling\nM,P,2026-04-0{effective},{raised}\n",
        "roster": f"employee,charge_number,effective_from\nEMP-1,P,2026-04-0{seat}\nEMP-2,CN-2,\n",
    },
    parent=st.sampled_from(["", 3, 20, 40]),
    own=st.sampled_from(["", 16, 900]),
    end=st.sampled_from([7, 9]),
    as_of=st.sampled_from(["", "2026-04-06"]),
    effective=st.sampled_from([1, 7, 8]),
    raised=st.sampled_from(["2026-04-09,", ",30", ",900", "2026-04-06,12"]),
    seat=st.sampled_from([1, 7]),
)


@settings(max_examples=60)
@given(st.lists(rows, min_size=4, max_size=14), tables, tables, st.randoms(use_true_random=True))
def test_order_batching_duplicates_and_earlier_tables_never_change_the_final_answers(
    real_ledger, versions, earlier, final, random
):
    versions = [each | {"modified": f"2026-05-{day:02}"} for day, each in enumerate(versions, 1)]

    real_ledger.redis.flushall()
    real_ledger.cache.clear()
    at_once = Workbench(real_ledger, POLICY)
    at_once.tables(**final)
    at_once.submit(*{each["entry_id"]: each for each in versions}.values())
    expected = at_once.close().report.concentration, at_once.answers()

    real_ledger.redis.flushall()
    real_ledger.cache.clear()
    bench = Workbench(real_ledger, POLICY)
    bench.tables(**earlier)
    bench.submit(random.choice(versions))
    steps = [lambda each=each: bench.store(each) for each in versions + random.sample(versions, 2)]
    steps += [lambda name=name: bench.tables(**{name: final[name]}) for name in final]
    steps += [bench.close] + [lambda: draining.drain(real_ledger, 30, for_seconds=1e-3)] * 8
    random.shuffle(steps)
    for step in steps:
        step()
    bench.drain()

    assert bench.answers() == expected[1]
    assert bench.close().report.concentration == expected[0]
    made = [(event.entry_id, event.revision) for event in bench.events("entry.determined")]
    assert sorted(made) == [
        (name, n + 1) for name, revision in bench.revisions().items() for n in range(revision.number)
    ]
