import random
from pathlib import Path

import pytest

from evals.training.corpus import load_cases
from evals.training.examples import examples_of
from evals.training.phrases import Grammar
from evals.training.targets import targets_of
from evals.training.variations import varied
from policy.decision import by_topic, decide, run_checks
from policy.layout import parse_record
from policy.loading import builtin_policy
from policy.records import header_facts, header_of
from schemas.errors import ChargewatchError
from schemas.facts import Kind
from schemas.patterns import Topic

CORPUS = Path(__file__).parents[2] / "corpus"
POLICY = builtin_policy()


@pytest.fixture(scope="module")
def cases():
    return load_cases(CORPUS / "train")


def test_the_checks_give_every_cases_label_from_its_labelled_facts(cases):
    def pattern_from_labels(case):
        record = parse_record(case.record)
        stated = [target.fact for prose in record.prose for target in targets_of(prose, case.labels[prose.line])]
        facts = header_of(record, POLICY)._replace(by_topic=by_topic(header_facts(record) + stated))
        return decide(run_checks(facts, list(Topic), POLICY)).pattern

    assert len(cases) > 15_000
    assert [case.id for case in cases if pattern_from_labels(case) is not case.pattern] == []


def test_made_up_and_varied_lines_point_only_at_dates_and_figures(cases):
    written = [example for case in cases[:200] for example in examples_of(case, POLICY)]
    grammar, rng = Grammar(CORPUS / "phrases", written), random.Random(0)
    examples = varied(written + [grammar.example(rng) for _ in range(2000)], rng)
    pointed = {
        example.tokens[at].split()[0]
        for example in examples
        for filler in example.roles.values()
        if isinstance(filler, tuple)
        for at in filler
    }
    assert pointed == {"<date>", "<figure>"}


def test_a_line_about_two_people_also_teaches_what_it_says_of_the_other(tmp_path):
    (tmp_path / "style.cases").write_text(
        "case no-anomaly\nhead worked=05-04 hours=8.0\n"
        "note 04-28 @E replaces @E2 from May 1. ## added from=05-01; ~removed from=05-01\n"
    )
    [case] = load_cases(tmp_path)
    assert [(example.tokens[1], example.kinds) for example in examples_of(case, POLICY)] == [
        ("<employee>", [Kind.ADDED]),
        ("<other-employee>", [Kind.REMOVED]),
    ]


def test_no_style_is_in_two_splits():
    styles = [file.stem for file in CORPUS.glob("*/*.cases")]
    assert len(styles) == len(set(styles))


def test_a_faulty_case_is_named(tmp_path):
    (tmp_path / "style.cases").write_text("case no-anomaly\nhead hours=8.0\n")
    with pytest.raises(ChargewatchError, match=r"style\.cases, case 1: cannot read 'worked'"):
        load_cases(tmp_path)
