"""The C as users meet it: in their own programs, under their compilers and linters."""

import subprocess
import zlib

import pytest

import evomatrix
from evomatrix import EvomatrixError
from evomatrix.arithmetic.twin import Verb
from evomatrix.codegen.glue import firmware_files
from evomatrix.codegen.source import RUNTIME, Source
from evomatrix.codegen.text import label_constants
from evomatrix.targets.compare import check
from evomatrix.targets.tools import WARNINGS, run_compiler
from specimens import SPECIMENS, specimen
from store_bench import SCHEMES, small_store
from support import blobs, need, run_c, target

LABELS = ["door open", "door-open", "caído", 'a"b\\c', "*/", "??/", "=1+1", "<b>", "HIGH", "007"]
LABELS += ["NA", "two\nlines\\", "{{ name }}", '\n#include "x.c"\n', "static void evm_x()\n}\n"]
COMPILERS = [
    ("gcc", "-std=c99", "-pedantic", "-Wshadow", "-O2"),
    ("g++", "-x", "c++", "-std=c++11", "-pedantic"),
    ("avr-g++", "-x", "c++", "-mmcu=atmega2560", "-O2"),
    ("avr-gcc", "-std=c99", "-mmcu=attiny85", "-O0"),
]


@pytest.mark.parametrize("name", SPECIMENS)
def test_free_of_warnings_as_c_and_as_cpp(name, tmp_path):
    evomatrix.export(specimen(name), tmp_path, name="model")
    for compiler in COMPILERS:
        need(compiler[0])
        run_compiler([*compiler, *WARNINGS, "-c", tmp_path / "model.c", "-o", tmp_path / "model.o"])


def write_firmware(folder, name, c_name):
    """A specimen's C with the link and, taking turns, each scheme of store."""
    model, scheme = specimen(name), SCHEMES[SPECIMENS.index(name) % len(SCHEMES)]
    store = None if model.frozen else small_store(model, scheme, "own", 256)
    for path, text in firmware_files(Source(model, c_name, store)).items():
        (folder / path).write_text(text, "utf-8")


@pytest.mark.parametrize("name", SPECIMENS)
def test_the_firmware_is_free_of_warnings_where_an_int_has_16_bits(name, tmp_path):
    need("avr-g++")
    write_firmware(tmp_path, name, "model")
    compiler = ["avr-g++", "-x", "c++", "-mmcu=atmega328p", "-fsyntax-only"]
    run_compiler([*compiler, *WARNINGS, tmp_path / "model.c"])


def test_cppcheck_finds_nothing(tmp_path):
    need("cppcheck")
    for number, name in enumerate(SPECIMENS):
        write_firmware(tmp_path, name, f"model{number}")
    checks = ["--enable=warning,performance,portability", "--error-exitcode=1", "--quiet"]
    for platform in (["-D__GNUC__"], ["--platform=avr8", "-D__AVR__", "-D__AVR_HAVE_MUL__"]):
        done = subprocess.run(["cppcheck", *checks, *platform, tmp_path], capture_output=True)
        assert done.returncode == 0, done.stderr.decode()


@pytest.mark.parametrize("name", ["evolutive", "accumulator", "expert", "threshold"])
def test_the_runtime_compiles_as_it_is_written(name, tmp_path):
    need("gcc")
    source = Source(specimen(name), "model")
    evomatrix.export(source.model, tmp_path)
    for header in ("shape.h", "scales.h"):
        (tmp_path / header).write_text(source.render(f"model/{header}.j2"))
    lint = ["gcc", "-std=c99", *WARNINGS, "-Wno-unused-function", "-fsyntax-only"]
    run_compiler([*lint, f"-I{tmp_path}", f"-I{RUNTIME}", RUNTIME / source.model.kind.source])


def test_a_frozen_model_holds_no_code_for_learning():
    files = Source(specimen("evolutive-frozen"), "model").files()
    assert not any(word in files["model.c"] for word in ("evm_random", "evm_move", "EVM_ELLIPSOID"))
    assert "model_learn" not in files["model.h"]


@pytest.mark.parametrize("compiler", [("gcc", "-std=c99"), ("g++", "-x", "c++")])
def test_two_models_from_two_files_with_headers_included_twice(compiler, tmp_path):
    both = '#include "first.h"\n#include "second.h"\n#include "first.h"\n'
    (tmp_path / "other.c").write_text(both + "void start(second_t *m) { second_init(m); }\n")
    main = f"""{both}#include <stdio.h>
        void start(second_t *m);
        int main(void) {{
            static first_t a;
            static second_t b;
            const first_input_t x[FIRST_INPUTS] = {{1, 2, 3}};
            first_init(&a);
            start(&b);
            const int label = first_add_class(&a, 0);
            printf("%d %d ", first_learn(&a, x, label), first_learn(&a, x, FIRST_CLASSES));
            printf("%d ", first_predict(&a, x).status == EVM_KNOWN);
            first_forget(&a, label);
            printf("%d ", first_predict(&a, x).label);
            for (unsigned i = 0; i < sizeof b; i++) printf("%02x", ((uint8_t *)&b)[i]);
        }}"""
    second = specimen("accumulator")
    printed = run_c(tmp_path, main, compiler, first=specimen("evolutive-empty"), second=second)
    *answers, state = printed.split()
    assert answers == ["0", "2", "1", "-1"]
    assert zlib.crc32(bytes.fromhex(state)) == evomatrix.inspect(second)["state_crc"]


def test_any_label_or_column_name_stays_text(tmp_path):
    data = tmp_path / "data.csv"
    data.write_text("a */ b,c ??/,label\n1.5,2,x\n30,40,y\n")
    model = evomatrix.new(data, options={"classes": 20})
    model.add_classes(LABELS)
    main = """
        #include <stdio.h>
        #include "odd.h"
        #define HIGH 1
        int main(void) {
            char text[ODD_NAME_SIZE];
            for (int i = -1; i <= ODD_CLASSES; i++) printf("%s|", odd_name(i, text));
            return ODD_LABEL_DOOR_OPEN_at_3 == 3 && ODD_LABEL_CAIDO == 4 ? 0 : 1;
        }"""
    assert run_c(tmp_path, main, odd=model).split("|") == ["", "x", "y", *LABELS, *[""] * 5]


def test_a_constant_never_stands_for_another_class():
    assert label_constants(["-1", "1", "a b", "a-b", "猫"]) == {
        "MINUS_1": 0, "1": 1, "A_B_at_2": 2, "A_B_at_3": 3, "at_4": 4,
    }  # fmt: skip


@pytest.mark.parametrize("name", ["2nd-try", "int", "size", "string", "evm", "_a", "a__b", "é", ""])
def test_a_bad_model_name_is_refused(name, tmp_path):
    with pytest.raises(EvomatrixError, match="--name"):
        evomatrix.export(specimen("threshold"), tmp_path, name=name)


def test_export_never_replaces_a_file_of_the_users(tmp_path):
    (tmp_path / "fan.c").write_text("/* mine */")
    with pytest.raises(EvomatrixError, match=r"fan\.c"):
        evomatrix.export(specimen("threshold"), tmp_path, name="fan")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [
        ("fan.c", "/* mine */")
    ]


@pytest.mark.parametrize("name", ["sanitized", "atmega328p"])
class TestPitfalls:
    def test_huge_differences_are_unknown(self, name):
        model = evomatrix.new(inputs=3, ranges=[(-32768, 32767)], ram=200)
        model.learn([[-32768] * 3] * 5, "low")
        far = [[-32768 + gap] * 3 for gap in (19_000, 30_000, 65_535)]
        report = check(model, model.steps(Verb.PREDICT, far), target(name))
        assert report.exact
        labels, statuses, distances = report.results.T.tolist()
        assert (labels, statuses) == ([0] * 3, [2] * 3)
        assert 0 < distances[0] < distances[1] < distances[2]

    def test_the_first_of_two_equally_near_rows_wins(self, name):
        model = evomatrix.new(inputs=2, ranges=[(0, 255)], ram=200)
        model.learn([[100, 50], [120, 50]], ["first", "second"])
        report = check(model, model.steps(Verb.PREDICT, [110, 50]), target(name))
        assert report.exact
        assert report.results[0, :2].tolist() == [0, 1]


@pytest.mark.parametrize(
    ("inputs", "rows", "classes", "name"),
    [(300, 300, 300, "sanitized"), (1, 300, 3, "atmega328p"), (300, 2, 2, "atmega328p")],
)
def test_indices_past_one_byte(inputs, rows, classes, name):
    values, labels = blobs(rows=700, inputs=inputs, classes=classes, noise=150)
    options = {"rows": rows, "classes": classes}
    model = evomatrix.new(inputs=inputs, ranges=[(0, 1000)], options=options)
    report = check(model, model.lessons(values, labels), target(name), extremes=100)
    assert (report.mismatch, report.too_large) == (None, None)


def test_a_6_kb_frozen_model_stays_in_an_unos_flash():
    values, labels = blobs(rows=2000, inputs=20, classes=8, noise=400)
    model = evomatrix.new(values, labels, options={"rows": 280})
    model.learn(values, labels)
    frozen = model.copy(frozen=True)
    report = check(frozen, frozen.steps(Verb.PREDICT, values[:50]), target("atmega328p"))
    assert report.exact
    assert report.flash > 6144
    assert report.ram < 150
