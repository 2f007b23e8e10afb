"""A value of the wrong type, given to any function of the Python API, is refused by name."""

import inspect
import pickle

import numpy as np
import pytest

import evomatrix
from evomatrix.errors import EvomatrixError, EvomatrixWarning
from evomatrix.model.file import encode

X, Y = [[0, 0], [0, 9], [9, 0], [9, 9]], list("abba")
FUNCTIONS = [name for name in evomatrix.__all__ if inspect.isfunction(getattr(evomatrix, name))]
#: These take arrays and much else, so their readers judge them.
LOOSE = {"data", "like", "labels", "estimator", "output"}


@pytest.mark.parametrize("name", FUNCTIONS)
def test_each_argument_is_checked(name):
    function = getattr(evomatrix, name)
    named = [p for p in inspect.signature(function).parameters.values() if "VAR" not in p.kind.name]
    model = evomatrix.new(inputs=2, ranges=[(0, 9)])
    usable = {"model": model, "what": model, "case": ["a"], "texts": ["a"]}
    needed = {p.name: usable.get(p.name, "none") for p in named if p.default is p.empty}
    for argument in {p.name for p in named} - LOOSE:
        with pytest.raises(EvomatrixError, match=f"^`{argument}` cannot be <object.*; give "):
            function(**needed | {argument: object()})


@pytest.mark.parametrize(
    ("call", "said"),
    [
        ("evolve(X, Y, generations='5')", "`generations` cannot be '5'; give a whole number."),
        ("evolve(X, Y, seed=1.5)", "`seed` cannot be 1.5; give a whole number."),
        ("evolve(X, Y, goal='95%')", "`goal` cannot be '95%'; give a number."),
        ("evolve(X, Y, time_limit='5m')", "`time_limit` cannot be '5m'; give a number."),
        ("evolve(X, Y, epochs=5)", "There is no argument `epochs`"),
        ("fit(X, Y, ram='1k')", "`ram` cannot be '1k'"),
        ("fit(X, Y, ram=float('nan'))", "`ram` cannot be nan"),
        ("fit(X, Y, frozen='no')", "give True or False."),
        ("fit(X, Y, options='rows=4')", "give a dict."),
        ("fit(X, Y, window='64')", "`window` cannot be '64'"),
        ("fit(X, Y, hidden=8)", "There is no argument `hidden`"),
        ("fit(X, map(str.upper, Y))", "`labels` cannot be a map; give a list."),
        ("new(X, Y).learn(X, iter(Y))", "`labels` cannot be a list_iterator"),
        ("new(X, Y).rename('a', 1)", "`name` cannot be 1; give a string."),
        ("new(X, Y).set_treatment('a', 1)", "`treatment` cannot be 1"),
        ("new(inputs=2, ranges=(0, 9))", "give a list in which each is (a number, a number)."),
        ("predict('m.evm', X)", "`model` cannot be 'm.evm'; give a Model."),
        ("merge([new(X, Y)])", "One of `models` cannot be ["),
        ("read('a.csv', rate='50')", "`rate` cannot be '50'"),
        ("strings(['ab'], length='9')", "`length` cannot be '9'"),
        ("EvolutiveClassifier(cycles='few').fit(X, Y)", "`cycles` cannot be 'few'"),
    ],
)
def test_a_likely_slip_gets_one_sentence(call, said):
    names = {name: getattr(evomatrix, name) for name in evomatrix.__all__}
    with pytest.raises(EvomatrixError) as raised:
        eval(call, names | {"X": X, "Y": Y})
    assert said in str(raised.value)


def test_a_value_that_can_mean_only_one_thing_is_taken():
    plain = evomatrix.new(inputs=2, ranges=[(0, 9)], ram=200)
    loose = evomatrix.new(inputs=np.int8(2), ranges=np.array([[0, 9]]), ram=2e2, seed=None)
    assert encode(loose) == encode(plain)


def test_a_budget_may_be_a_share_of_something():
    assert encode(evomatrix.new(X, Y, ram=2048 * 0.1)) == encode(evomatrix.new(X, Y, ram=204))
    assert encode(evomatrix.new(X, Y, ram=np.inf)) == encode(evomatrix.new(X, Y, ram=10**9))


def test_an_iterator_will_do_for_a_list(tmp_path):
    (path := tmp_path / "rows.csv").write_text("a,b,c\n1,2,3\n", "utf-8")
    assert evomatrix.read(path, ignore=map(str.lower, "AC")).columns == ["b"]


def test_a_case_may_be_a_mask_and_none_does_not_switch_learning_on(tmp_path):
    (path := tmp_path / "rules.csv").write_text("diagnosis,noise,heat\nworn,3,1\n", "utf-8")
    expert = evomatrix.new(kind="expert", table=path)
    said = evomatrix.ask(expert, np.array([3, 0]) > 0, learn=None)
    assert (said.diagnosis, said.status, said.learned) == ("worn", "known", None)


def test_a_function_can_be_sent_to_another_process():
    assert pickle.loads(pickle.dumps(evomatrix.fit)) is evomatrix.fit


def test_a_warning_points_at_the_callers_line():
    alike = np.ones((6, 8)) - np.eye(6, 8)
    with pytest.warns(EvomatrixWarning) as caught:
        evomatrix.fit(alike, kind="hopfield")
    assert {warning.filename for warning in caught} == {__file__}
