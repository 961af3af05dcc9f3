"""Typing, copying and pasting."""

import math
from dataclasses import replace

import numpy as np
import pytest

from bnengine.editing import clipboard, intervals, pasting, rows, sentences
from bnengine.editing.family import Family
from bnengine.editing.typed import parse_probability
from bnengine.errors import ModelError
from bnengine.model import Network, Node, Table, make_states
from tests import builders

NAN = math.nan
GRASS = [[0.99, 0.01], [0.9, 0.1], [0.8, 0.2], [0.05, 0.95]]


def family(parents=(("Rain", "yes no"), ("Hose", "on off")), states="wet dry", only=None):
    above = [
        Node(at, name, make_states(names.split()), (), Table.placeholder([len(names.split())]))
        for at, (name, names) in enumerate(parents)
    ]
    shape = [*(len(each.states) for each in above), len(states.split())]
    node = Node(9, "Grass", make_states(states.split()), tuple(range(len(above))), Table.placeholder(shape))
    return Family.of(Network([*above, node]), node, only)


def pasted(text, into=None, down=range(1), across=range(1)):
    into = into or family()
    patch = pasting.read(text, into, down, across)
    table = np.full((math.prod(into.sizes), len(into.node.states)), NAN)
    table[patch.rows] = patch.values
    return table


@pytest.mark.parametrize(
    "text", ["0.8", "0,8", ".8", "80%", "4/5", "8e-1", " 80 % ", "80\u00a0%", "8,0E-01", "+.8"]
)
def test_ways_to_type_a_probability(text):
    assert parse_probability(text) == 0.8


@pytest.mark.parametrize(
    "text", ["", "abc", "nan", "inf", "-0.1", "1.2", "80", "120%", "1/0", "0.8.1", "1e999", "0_1"]
)
def test_what_is_no_probability(text):
    with pytest.raises(ModelError):
        parse_probability(text)
    if text:
        with pytest.raises(ModelError):
            pasted(f"0.5\n{text}\n0.5")


def typing(row, *entries):
    numbers, typed = np.array([row], float), np.zeros((1, len(row)), bool)
    for at, value in entries:
        numbers, typed = rows.enter(numbers, np.where(np.arange(len(row)) == at, value, NAN)[None], typed)
    return numbers[0].tolist()


def test_cells_not_yet_typed_share_what_is_left():
    assert typing([0, 0], (0, 0.8)) == [0.8, 0.2]
    assert typing([0, 0], (0, 0.8), (1, 0.3)) == [0.7, 0.3]
    assert typing([0, 0, 0], (0, 0.4)) == [0.4, 0.3, 0.3]
    assert typing([0.6, 0.3, 0.1], (0, 0.2)) == pytest.approx([0.2, 0.6, 0.2])
    assert typing([0, 0, 0], (0, 0.4), (1, 0.5)) == [0.4, 0.5, 0.1]
    assert typing([0, 0, 0], (0, 0.7), (1, 0.5)) == [0.7, 0.5, 0]
    assert typing([0, 0, 0], (0, 0.1), (1, 0.1), (2, 0.1)) == [0.1, 0.1, 0.1]


@pytest.mark.parametrize(
    "text",
    [
        "0.99\t0.01\n0.9\t0.1\n0.8\t0.2\n0.05\t0.95\n",
        "0,99\t0,01\r\n0,9\t0,1\r\n0,8\t0,2\r\n0,05\t0,95\r\n",
        "99%\t1%\n90%\t10%\n\n80%\t20%\n5%\t95%",
        "0,99;0,01\n0,9;0,1\n0,8;0,2\n0,05;0,95",
        "0.99, 0.01\n0.9, 0.1\n0.8, 0.2\n0.05, 0.95",
        "  0,99   0,01\n 0,9 0,1 \n0,8 0,2\n0,05 0,95",
        "0.99\t0.9\t0.8\t0.05\n0.01\t0.1\t0.2\t0.95",
        "DRY\tWET\n0.01\t0.99\n0.1\t0.9\n0.2\t0.8\n0.95\t0.05",
        "yes\ton\t0.99\t0.01\nno\toff\t0.05\t0.95\n\nyes\toff\t0.9\t0.1\nno\ton\t0.8\t0.2",
        "Hose\tRain\tdry\twet\noff\tno\t.95\t.05\non\tno\t.2\t.8\noff\tyes\t.1\t.9\non\tyes\t.01\t.99",
        "My table\n\nRain\tHose\twet\tdry\tSum\nyes\ton\t.99\t.01\t1\n"
        "\toff\t.9\t.1\t1\nno\ton\t.8\t.2\t1\n\toff\t.05\t.95\t1",
        "Rain,Hose,Grass=wet,P(dry)\nyes,on,.99,.01\nyes,off,.9,.1\nno,on,.8,.2\nno,off,.05,.95",
        "\t\twet\tdry\nyes\ton\t.99\t.01\nyes\toff\t.9\t.1\nno\ton\t.8\t.2\nno\toff\t.05\t.95",
        "Rain\tyes\t\tno\t\nHose\ton\toff\ton\toff\nwet\t.99\t.9\t.8\t.05\ndry\t.01\t.1\t.2\t.95",
        '\ufeff\t"Rain"\t"Hose"\t"wet"\t"dry"\t\n\tyes\ton\t.99\t.01\n'
        "\tyes\toff\t.9\t.1\n\tno\ton\t.8\t.2\n\tno\toff\t.05\t.95",
    ],
)
def test_every_layout_of_one_table_pastes_alike(text):
    assert pasted(text).tolist() == GRASS
    assert pasted(text, down=range(2, 3), across=range(1, 2)).tolist() == GRASS


def test_bare_numbers_land_at_the_selection_and_repeat_over_it():
    assert np.array_equal(
        pasted("0.1\n0.2", None, range(1, 2), range(1, 2))[:, 1], [NAN, 0.1, 0.2, NAN], True
    )
    assert np.array_equal(pasted("0.1\n\n0.2")[:, 0], [0.1, NAN, 0.2, NAN], True)
    assert pasted("0.1\t0.9", None, range(4), range(2)).tolist() == [[0.1, 0.9]] * 4
    assert pasted("0.3\n0.7", family(())).tolist() == [[0.3, 0.7]]
    assert pasted("dry\t0.7\nwet\t0.3", family(())).tolist() == [[0.3, 0.7]]


def test_empty_rows_and_columns_at_the_edge_keep_their_place():
    found = pasted("\t\n\t0.1\n\t\n\t\n", None, range(4), range(2))
    assert np.array_equal(found, [[NAN, NAN], [NAN, 0.1], [NAN, NAN], [NAN, NAN]], True)


def test_remarks_and_totals_are_left_out():
    lines = (
        "Rain,Hose,wet,dry,Remarks",
        "yes,on,.99,.01,sure",
        "yes,off,.9,.1,",
        "no,on,.8,.2,",
        "no,off,.05,.95,",
    )
    assert pasted("\n".join([*lines, "Total,,2.74,1.26,"])).tolist() == GRASS


def test_a_filter_decides_where_rows_land():
    filtered = family(only={1: 1})
    assert np.array_equal(pasted("0.1\n0.2", filtered)[:, 0], [NAN, 0.1, NAN, 0.2], True)
    assert np.array_equal(pasted("Rain\twet\nno\t0.2", filtered)[:, 0], [NAN, NAN, NAN, 0.2], True)


def test_states_that_look_like_numbers():
    binary = family([("X", "0 1")], "0 1")
    assert pasted("X\t1\t0\n1\t0.3\t0.7\n0\t0\t1", binary).tolist() == [[1, 0], [0.7, 0.3]]
    assert pasted("0\t1\n1\t0", binary).tolist() == [[0, 1], [1, 0]]
    assert pasted("1\t0\n0.3\t0.7\n0.4\t0.6", binary).tolist() == [[0.7, 0.3], [0.6, 0.4]]
    assert pasted("1\t0.3\t0.7\n0\t0.4\t0.6", binary).tolist() == [[0.4, 0.6], [0.3, 0.7]]


def test_a_square_table_is_turned_only_if_its_columns_are_what_sums_to_one():
    square = family([("Rain", "yes no")], "yes no")
    assert pasted("Rain\tyes\tno\nyes\t.9\t.1\nno\t.3\t.7", square).tolist() == [[0.9, 0.1], [0.3, 0.7]]
    assert pasted("Rain\tyes\tno\nyes\t.9\t.3\nno\t.1\t.7", square).tolist() == [[0.9, 0.1], [0.3, 0.7]]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("", "no numbers"),
        ("hello", "no numbers"),
        ("0.1\n" * 5, "5 rows, but there is room for 4"),
        ("0.1\t0.2\t0.7", "3 columns"),
        ("Rain\tHose\twet\nyes\tmaybe\t0.1", "“maybe” is not a state of Hose"),
        ("Rain\twet\nyes\t0.1", "which state Hose"),
        ("Rian\tHoes\twet\tdry\nyes\ton\t0.1\t0.9", "“Rian” is neither"),
        ("Rain\tHose\twet\tdamp\nyes\ton\t0.1\t0.9", "“damp” is neither"),
        ("hot\tcold\n0.1\t0.9", "“hot” is neither"),
        ("yes\ton\t0.1\t0.9\nyes\ton\t0.2\t0.8", "yes, on is pasted twice"),
        ("80\t20", "type 80%"),
        ("#N/A\n0.2\n0.3", "#N/A"),
        ("#DIV/0!\t#DIV/0!\n0.2\t0.8", "#DIV/0!"),
    ],
)
def test_a_paste_that_does_not_fit_says_why(text, reason):
    with pytest.raises(ModelError, match=reason):
        pasted(text)


@pytest.mark.parametrize("point", ".,")
@pytest.mark.parametrize("headers", [False, True])
@pytest.mark.parametrize(
    "into",
    [
        family(),
        family(()),
        family((), "0 1"),
        family([("=cmd()", '-5 +5 "q" a,b'), ("B", "0 1 2")], "1 2 3"),
        family([("Sum", "a A")], "TRUE total"),
        family([("wet", "wet dry")]),
    ],
)
def test_what_is_copied_pastes_back(into, headers, point):
    states = range(len(into.node.states))
    table = np.random.default_rng(0).dirichlet([1] * len(states), into.rows)
    text = clipboard.table_text(into, range(into.rows), states, table, headers, point)
    assert not any(cell.startswith("=") for line in clipboard.split(text) for cell in line)
    assert pasted(text, into) == pytest.approx(table, rel=1e-14)


def test_a_filter_counts_rows_as_numpy_does():
    network = builders.with_random_tables([[], [], [], [0, 1, 2]], sizes=[2, 3, 4, 2])
    filtered = Family.of(network, network["N3"], {1: 2})
    expected = np.arange(24).reshape(2, 3, 4)[:, 2].ravel().tolist()
    assert (
        filtered.rows_at(range(8)).tolist() == [filtered.row(at) for at in range(filtered.rows)] == expected
    )


@pytest.mark.parametrize(
    ("probability", "words"),
    [
        (0.8, "in 80 of 100 cases"),
        (0.001, "in 1 of 1,000 cases"),
        (0.999, "in 999 of 1,000 cases"),
        (0.0042, "in 4.2 of 1,000 cases"),
        (1e-12, "with probability 1e-12"),
        (1, "in every case"),
    ],
)
def test_how_often(probability, words):
    assert sentences.how_often(probability) == words


def test_intervals_as_typed():
    node = family().node
    for text in ("-inf; 1.5; 3", "−∞ 1,5 3", "-inf, 1.5, 3", "-inf,1.5,3"):
        assert intervals.read(text, node) == (-math.inf, 1.5, 3)
    assert intervals.span(replace(node, intervals=(-math.inf, 1.5, 3)), 0) == "-∞ to 1.5"
    for text, reason in (("1 2", "3 edges"), ("1 3 2", "in order"), ("1 x 2", "not a number")):
        with pytest.raises(ModelError, match=reason):
            intervals.read(text, node)
