from evals.card import dataset_card
from evals.generate.records import generate_records


def test_the_card_counts_each_splits_labels():
    card = dataset_card({"small": list(generate_records()), "large": list(generate_records(144))})
    rows = [[cell.strip() for cell in line.strip("|").split("|")] for line in card.splitlines()]

    assert ["`no-anomaly`", "48 (67%)", "96 (67%)"] in rows
    assert ["Divergent", "14", "28"] in rows
