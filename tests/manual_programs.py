"""The model and the rest of the program around each piece of C in the manual."""

from pathlib import Path
from tempfile import mkdtemp

import evomatrix
from board_support import need_arduino
from evomatrix.codegen.record import open_project
from evomatrix.virtual.avr import AvrBoard
from evomatrix.virtual.ports import SimulatedLine
from evomatrix.virtual.sim import build_project
from link_support import host_board
from signal_support import STREAMED, recordings, windowed
from specimens import specimen
from support import blobs, run_c


def _runs(source, **models):
    """It builds without a warning, and ends with status 0 under the sanitizers."""
    run_c(Path(mkdtemp(dir=".")).resolve(), source, **models)


def _in_main(name, code, before="", after=""):
    return f"""#include "{name}.h"
        static {name}_t model;
        {before}
        int main(void) {{ {name}_init(&model); {code} {after} }}"""


def whole_program(code):
    _runs(code, gesture=specimen("evolutive-empty"))


def diagnosis(code):
    before = """static const float weights[PUMP_INPUTS] = {2, 4};
        static int shown;
        static void show(const char *text) { shown = text[0] != 0; }
        static int ask_the_user(void) { return 0; }"""
    _runs(_in_main("pump", code, before, "return !shown;"), pump=evomatrix.load("pump.evm"))


def regression(code):
    oven = evomatrix.new(kind="adaline", inputs=2, ranges=[(0, 9)], options={"target": "0.0:40.0"})
    before = "static const oven_input_t x[] = {5, 5};"
    _runs(_in_main("oven", code, before, "return !(temperature > 20);"), oven=oven)


def reward(code):
    before = """static const fan_input_t x[FAN_INPUTS];
        static bool user_is_happy(int label) { return label == 0; }"""
    _runs(_in_main("fan", code, before), fan=evomatrix.new(*blobs(), kind="reward"))


def feeding(code):
    main = """static int verdicts;
        void act_on(evm_result_t r) { verdicts += r.label != EVM_NONE; }
        int main(void) {
            const gesture_input_t sample[GESTURE_CHANNELS] = {0};
            gesture_init(&model);
            for (int i = 0; i < GESTURE_WINDOW; i++) on_sample(sample);
            return verdicts != 1;
        }"""
    head = '#include "gesture.h"\nvoid act_on(evm_result_t r);\n'
    _runs(head + code + main, gesture=windowed(recordings(), STREAMED, length=32))


def places(code):
    text = Path("frescoes.txt").read_text("utf-8").split()[-1]
    main = f"""int main(void) {{
        places_init(&places);
        return !is_new_place("{text}") || is_new_place("{text}");
    }}"""
    _runs(code + main, places=evomatrix.load("places.evm"))


def declarations(code):
    source = _in_main("places", "", before=code.replace("NAME", "places"))
    _runs(source, places=evomatrix.load("places.evm"))


def saving(code):
    source = f"""#include "sketch.h"
        #include "gesture.h"
        static gesture_t model;
        static const gesture_input_t x[GESTURE_INPUTS];
        static const int label = 0;
        static void power_off(void) {{ print("off"); }}
        void setup(void) {{ gesture_begin(&model); {code} }}
        void loop(void) {{ gesture_poll(&model); }}"""
    with host_board({"gesture": specimen("evolutive-empty")}, sketch=source) as board:
        assert board.exchange(b"", 2) == b"off"


def sketch(code):
    need_arduino()
    model = evomatrix.load("m.evm")
    evomatrix.export(model, "gesture", name="gesture", format="arduino")
    Path("gesture/gesture.ino").write_text(code, "utf-8")
    uno = AvrBoard(build_project(open_project(Path("gesture"), "sim")).segments)
    assert evomatrix.pull(model, port=SimulatedLine(uno)).state == model.state


#: By a block's page, and a word that only that block of the page has.
PROGRAMS = {
    ("c-interface.md", "main"): whole_program,
    ("expert.md", "pump_predict"): diagnosis,
    ("networks.md", "oven_learn"): regression,
    ("networks.md", "fan_observe"): reward,
    ("serial.md", "gesture_begin"): sketch,
    ("signals.md", "on_sample"): feeding,
    ("storage.md", "power_off"): saving,
    ("strings.md", "is_new_place"): places,
    ("strings.md", "NAME_from_symbols"): declarations,
}
