"""The expert kind and `ask`, against the worked examples of the method's description."""

import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import evomatrix
from evomatrix import EvomatrixError
from evomatrix.arithmetic.twin import Verb
from evomatrix.model.steps import Steps
from evomatrix.targets.compare import check
from specimens import RULES, specimen
from support import cli, cli_json, refused, run_c, target

HEADER = "diagnosis,s1,s2,s3,s4,s5,s6,treatment\n"
THREE_RULES = HEADER + "D1,3.2,0,4.0,6.5,0,0,T1\nD2,2.0,1.3,0,0,1.5,0,T2\nD3,0,3.0,0,0,4.2,2.0,T3\n"
CASES = [(1.2, 0, 0, 2.3, 0, 0.7), (0.7, 0, 0, 0, 3.2, 0), (1.0, 0, 0, 0.8, 0, 1.2)]


@pytest.fixture
def written(tmp_path):
    def make(text, **recipe):
        (tmp_path / "rules.csv").write_text(text, "utf-8")
        return evomatrix.new(kind="expert", table=tmp_path / "rules.csv", **recipe)

    return make


@pytest.fixture
def pump(tmp_path):
    cli("new", "--kind", "expert", "--table", RULES, "-o", tmp_path / "pump.evm")
    return tmp_path / "pump.evm"


def test_three_rules_score_the_worked_case(written):
    said = evomatrix.ask(written(THREE_RULES), [1.0, 0, 1.5, 0, 0, 0.7])
    assert {c.diagnosis: c.score for c in said.candidates} == {"D1": 9.2, "D2": 2.0, "D3": 1.4}
    assert (said.diagnosis, said.treatment, said.status) == ("D1", "T1", "unknown")
    assert list(said.symptoms.items()) == [("s3", 65), ("s1", 35)]
    assert (said.absent, said.unexplained, said.learned) == (["s4"], ["s6"], None)


def test_from_empty_it_asks_twice_and_then_answers(written):
    model, answers = written(HEADER), [("D2", "T2"), ("D1", "T1")]
    said = [evomatrix.ask(model, case, when_unsure=lambda _: answers.pop()) for case in CASES]
    assert [(s.status, s.learned) for s in said] == [
        ("unknown", "D1"),
        ("unknown", "D2"),
        ("known", "D1"),
    ]
    assert [s.overlap for s in said] == pytest.approx([0, 0.10, 0.82], abs=0.006)
    assert said[2].treatment == "T1"
    assert model.view.sums[0].tolist() == [22, 0, 0, 31, 0, 19]
    assert model.view.count[:3].tolist() == [2, 1, 0]


def test_the_worked_examples_in_c(tmp_path, written):
    main = r"""
    #include <stdio.h>
    #include "empty.h"
    #include "three.h"

    int main(void)
    {
        static const float cases[3][6] = {
            {1.2f, 0, 0, 2.3f, 0, 0.7f}, {0.7f, 0, 0, 0, 3.2f, 0}, {1, 0, 0, 0.8f, 0, 1.2f}};
        static const float scored[6] = {1, 0, 1.5f, 0, 0, 0.7f};
        static empty_t empty;
        static three_t three;
        int16_t x[6];
        char text[THREE_TREATMENT_SIZE];
        evm_result_t r;
        empty_init(&empty);
        for (int i = 0; i < 3; i++) {
            empty_from_float(cases[i], x);
            r = empty_predict(&empty, x);
            printf("%d:%d ", r.status, r.label < 0 ? 0 : (1005 - r.distance) / 10);
            empty_learn(&empty, x, r.status == EVM_KNOWN ? r.label : empty_add_class(&empty, 0));
        }
        for (int i = 0; i < 6; i++) {
            printf("%d ", empty.memory.sums[0][i]);
        }
        printf("%d\n", empty.memory.count[0]);

        three_init(&three);
        three_from_float(scored, x);
        r = three_predict(&three, x);
        printf("%s %d %d", three_treatment(r.label, text), three.live.outputs[0],
               three.live.outputs[2]);
        for (int rule = 0; rule < 3; rule++) {
            double score = 0;
            for (int i = 0; i < 6; i++) {
                score += three.memory.sums[rule][i] / 10.0 * (double)scored[i];
            }
            printf(" %.1f", score);
        }
        printf(" [%s]", three_treatment(EVM_NONE, text));
        return 0;
    }
    """
    printed = run_c(tmp_path / "c", main, empty=written(HEADER), three=written(THREE_RULES))
    assert printed.splitlines() == ["2:0 2:10 0:82 22 0 0 31 0 19 2", "T1 35 65 9.2 2.0 1.4 []"]


weights = st.lists(st.integers(0, 255), min_size=5, max_size=5).filter(any)


@settings(max_examples=50)
@given(st.lists(weights, min_size=1, max_size=4), weights)
def test_overlap_is_the_cosine(lessons, case):
    model = evomatrix.new(kind="expert", inputs=5, ranges=[(0, 255)])
    model.learn(lessons, "d")
    rule = np.sum(lessons, axis=0)
    cosine = rule @ case / np.linalg.norm(rule) / np.linalg.norm(case)
    assert evomatrix.ask(model, case).overlap == pytest.approx(cosine, abs=0.002)


def test_the_largest_model_never_wraps():
    model = evomatrix.new(kind="expert", inputs=512, ranges=[(0, 255)], options={"classes": 2})
    full = np.full((140, 512), 255)
    steps = Steps.joined([model.lessons(full, "all"), model.steps(Verb.PREDICT, full)])
    mixed = steps[np.arange(280).reshape(2, -1).T.ravel()]
    assert check(model, mixed, target("sanitized"), extremes=50).exact
    assert model.run(mixed).results[1::2].tolist() == [[0, 0, 0]] * 140
    assert model.is_sound()
    assert (model.view.sums[0] == 255 * int(model.view.count[0])).all()
    with pytest.raises(EvomatrixError, match="at most 512 symptoms"):
        evomatrix.new(kind="expert", inputs=513, ranges=[(0, 1)])


def test_a_close_rival_makes_it_ask(written):
    model = written("diagnosis,a,b,c\none,1,1,\ntwo,1,,1\nhealthy,,,\n")
    before = model.state
    assert evomatrix.ask(model, ["a"]).status == "uncertain"
    assert model.state == before
    assert evomatrix.ask(model, {}).diagnosis == "healthy"


def test_a_case_joins_the_nearer_rule_of_its_diagnosis(written):
    model = written("diagnosis,a,b\nflu,1,\nFlu,,1\n")
    assert evomatrix.ask(model, {"b": 2}, diagnosis="FLU").learned == "flu"
    assert model.view.sums[:2].tolist() == [[10, 0], [0, 30]]
    assert model.labels == ["flu"]


def test_untaught_cases_become_unnamed_diagnoses(written):
    model = written(HEADER)
    model.observe(CASES)
    assert [name[:7] for name in model.labels] == ["unnamed"] * 2
    assert model.view.count[:2].tolist() == [2, 1]


@pytest.mark.parametrize("weight", [0.003, 0.85, 3.2, 25.5, 90, 1500])
def test_written_weights_stay_exact(written, weight):
    said = evomatrix.ask(written(f"diagnosis,a\nd,{weight}\n"), {"a": weight})
    assert said.candidates[0].score == pytest.approx(weight**2, rel=0.01)


def test_a_table_as_a_spreadsheet_saves_it(written):
    messy = 'My rules,,,,\n,,,,\nTreatment,A,Diagnosis,B,\nrest,"1,5",flu,x,\n,,,,\n,no,cold,2,\n'
    model, clean = written(messy), written("diagnosis,A,B,treatment\nflu,1.5,1,rest\ncold,,2,\n")
    assert (model.state, model.treatments) == (clean.state, clean.treatments)
    numbered = "ID;diagnosis;A;B;Notes\n1;flu;1,5;1;seen twice\n2;cold;;2;\n;Total;1,5;3;\n"
    assert written(numbered).state == clean.state


@pytest.mark.parametrize(
    ("text", "recipe", "cause"),
    [
        ("name,a\nflu,1\n", {}, "needs the header"),
        ("diagnosis,treatment\nflu,rest\n", {}, "no symptom"),
        ("diagnosis,a,A\nflu,1,1\n", {}, "2 columns are named 'a'"),
        ("diagnosis,a\nflu,-1\n", {}, "flu has '-1' for a"),
        ("diagnosis,a,b\nflu,1,2\ncold,1\n", {}, "cold has 2 cells"),
        ("diagnosis,a\n,1\n", {}, "Rule 1 has no diagnosis"),
        ("diagnosis,a,treatment\nflu,1,rest, then soup\n", {}, "'then soup' under no heading"),
        ("diagnosis,a,treatment\nflu,1,rest\nflu,2,soup\n", {}, "two treatments"),
        ("diagnosis,a,b\nflu,900,0.01\n", {}, "too small beside the largest"),
        ("diagnosis,a\nflu,9\n", {"ranges": [(0, 5)]}, "outside 0:5"),
        ("diagnosis,a\nflu,1\n", {"ranges": [(-1, 5)]}, "weights of 0 or more"),
        ("diagnosis,a\nflu,1\ncold,2\n", {"options": {"classes": 1}}, "at most 1 classes"),
    ],
)
def test_a_bad_table_names_its_fault(written, text, recipe, cause):
    with pytest.raises(EvomatrixError, match=cause):
        written(text, **recipe)


def test_treatments_stay_text_in_the_file_and_in_c(tmp_path):
    text = 'a"b\\c */ ??/ caído\n%s'
    model = specimen("expert")
    model.set_treatment("cavitation", text)
    model.rename("cavitation", "bubbles")
    evomatrix.save(model, tmp_path / "m.evm")
    main = """#include <stdio.h>\n#include "m.h"
    int main(void) { char t[M_TREATMENT_SIZE]; fputs(m_treatment(M_LABEL_BUBBLES, t), stdout); }
    """
    assert run_c(tmp_path / "c", main, m=evomatrix.load(tmp_path / "m.evm")) == text
    model.forget("bubbles")
    model.add_classes(["cavitation"])
    assert model.treatment("cavitation") is None


def test_ask_answers_with_its_reasons(pump):
    assert cli("ask", pump, "grinding=3", "Hot_Bearing=2", "leak").stdout.splitlines()[:5] == [
        "Diagnosis:   worn bearing (overlap 0.89)",
        "Treatment:   Replace the bearing and check its grease.",
        "Decided by:  grinding 67%, hot bearing 33%",
        "Absent:      vibration, high current",
        "Unexplained: leak",
    ]
    assert evomatrix.load(pump).view.count[0] == 2


@pytest.mark.parametrize(
    "words",
    [
        ["low flow=1.5", "leak"],
        ["low flow = 1,5; leak"],
        ["leak, low flow=1.5"],
        ["leak=1,low_flow=1.5"],
        ["LOW_FLOW=1.5 leak=yes"],
        ["0", "0", "0", "0", "1.5", "0", "1", "0"],
        ["0,0,0,0,1.5,0,1,0"],
    ],
)
def test_a_case_may_be_written_in_many_ways(pump, words):
    before = pump.read_bytes()
    said = cli_json("ask", pump, *words, "--no-learn")
    assert said["candidates"][0] == {"diagnosis": "failed seal", "overlap": 0.707, "score": 6.5}
    assert pump.read_bytes() == before


def test_ask_learns_the_answer_that_it_reads(pump):
    before = pump.read_bytes()
    assert "Unsure" in cli("ask", pump, "high current", stdin="").stdout
    assert pump.read_bytes() == before
    script = "high current\noverload\nThrottle it.\n\nhigh current=4\n"
    first, second = map(json.loads, cli("ask", pump, "--json", stdin=script).stdout.splitlines())
    assert (first["status"], first["learned"]) == ("unknown", "overload")
    assert (second["diagnosis"], second["treatment"]) == ("overload", "Throttle it.")


def test_a_script_gives_the_answer_as_options(pump, tmp_path):
    before, other = pump.read_bytes(), tmp_path / "other.evm"
    cli("ask", pump, "hot casing", "--diagnosis", "sun", "--treatment", "Shade it.", "-o", other)
    assert pump.read_bytes() == before
    assert cli_json("ask", other, "hot casing=3")["treatment"] == "Shade it."


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["vibrashun"], "it has vibration"),
        (["leak=-1"], "leak cannot weigh '-1'"),
        (["leak=99"], "0.1 to 25.5"),
        (["leak=0.001"], "0.1 to 25.5"),
        (["leak", "Leak=2"], "given twice"),
        (["1", "2"], "8 symptoms and the case has 2"),
        (["leak", "--treatment", "x"], "give --diagnosis too"),
        (["leak", "--diagnosis", "new", "--treatment", "x" * 2000], "cannot be a treatment"),
    ],
)
def test_a_bad_case_changes_nothing(pump, words, cause):
    before = pump.read_bytes()
    assert cause in refused("ask", pump, *words)
    assert pump.read_bytes() == before


def test_other_kinds_cannot_be_asked():
    with pytest.raises(EvomatrixError, match="Only an expert"):
        evomatrix.ask(specimen("evolutive"), ["x0"])


def test_a_message_shows_a_files_control_codes_as_text(tmp_path):
    (tmp_path / "rules.csv").write_text('diagnosis,noise,heat\n"worn\nout\x1b[2J",loud,1\n')
    said = refused(
        "new", "--kind", "expert", "--table", tmp_path / "rules.csv", "-o", tmp_path / "m"
    )
    assert r"worn\nout" in said and "\x1b" not in said
