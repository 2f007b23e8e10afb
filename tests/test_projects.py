"""Exported projects keep the user's edits, build, and do what their comments say."""

import os
import subprocess
import tty
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import evomatrix
from board_support import edit, knob_model, need_arduino, small_digits
from evomatrix.codegen.record import open_project
from evomatrix.errors import EvomatrixError, EvomatrixWarning
from evomatrix.model.boards import find_board
from evomatrix.targets.tools import WARNINGS, BuildError
from evomatrix.virtual.avr import AvrBoard
from evomatrix.virtual.ports import SimulatedLine
from evomatrix.virtual.sim import build_model, build_project
from evomatrix.virtual.sketch import build_sketch
from specimens import specimen
from support import cli, need, refused

SENSOR_CODE = {
    "arduino": "out.ino",
    "arduino-library": "examples/AnalogPin/AnalogPin.ino",
    "platformio": "src/main.cpp",
    "esp-idf": "example/main/main.c",
}
MPU6050, ACCEL_XOUT_H, PWR_MGMT_1 = 0x68, 0x3B, 0x6B


def lines(board, seconds):
    return board.exchange(b"", seconds).decode().splitlines()


def taught_knob():
    model = knob_model()
    model.learn([[95], [100], [105], [895], [900], [905]], ["low"] * 3 + ["high"] * 3)
    return model


@pytest.mark.filterwarnings("ignore:.*drop its own lessons")
@pytest.mark.parametrize("format", SENSOR_CODE)
def test_exporting_again_replaces_the_model_and_keeps_edits(format, tmp_path):
    folder = tmp_path / "out"
    evomatrix.export(knob_model(), folder, format=format)
    sketch = folder / SENSOR_CODE[format]
    evomatrix.export(specimen("evolutive"), folder, format=format)
    assert "values[12]" in sketch.read_text()  # nobody had touched it

    edit(sketch, "values[0] = ", "values[0] = 1 + ")
    edited = sketch.read_bytes()
    with pytest.warns(EvomatrixWarning, match="other inputs than before"):
        evomatrix.export(knob_model(), folder, format=format)
    with pytest.warns(EvomatrixWarning, match="drop its own lessons"):
        assert sketch not in evomatrix.export(taught_knob(), folder, format=format)
    assert sketch.read_bytes() == edited
    assert "MODEL_LABEL_HIGH" in next(folder.rglob("model.h")).read_text()


def test_an_edit_to_a_generated_file_is_set_aside(tmp_path):
    evomatrix.export(knob_model(), tmp_path, format="arduino")
    edit(tmp_path / "evomatrix_port.cpp", "115200", "57600")
    with pytest.warns(EvomatrixWarning, match="your version is now"):
        evomatrix.export(knob_model(), tmp_path, format="arduino")
    assert "57600" in next(tmp_path.glob("*.edited")).read_text()
    assert "115200" in (tmp_path / "evomatrix_port.cpp").read_text()


def test_files_that_were_there_first_are_never_overwritten(tmp_path):
    (tmp_path / "platformio.ini").write_text("[env:mine]\n")
    with pytest.warns(EvomatrixWarning, match=r"no \[env:uno\]"):
        evomatrix.export(knob_model(), tmp_path, format="platformio")
    assert (tmp_path / "platformio.ini").read_text() == "[env:mine]\n"

    (other := tmp_path / "idf").mkdir()
    (other / "CMakeLists.txt").write_text("project(mine)\n")
    with pytest.raises(EvomatrixError, match="not written by evomatrix"):
        evomatrix.export(knob_model(), other, format="esp-idf")
    assert [path.name for path in other.iterdir()] == ["CMakeLists.txt"]


def test_a_project_remembers_its_board_format_and_example(tmp_path):
    evomatrix.save(knob_model(), path := tmp_path / "m.evm")
    export = ["export", path, "-o", tmp_path / "out", "--format"]
    cli(*export, "platformio", "--board", "pico", "--example", "button")
    cli(*export, "platformio")
    assert "board = pico" in (tmp_path / "out/platformio.ini").read_text()
    assert "BUTTONS[] = {10, 11, 12}" in (tmp_path / "out/src/main.cpp").read_text()
    assert "--format platformio" in refused(*export, "arduino")
    assert "exported for the Raspberry Pi Pico" in refused(
        "sim", tmp_path / "out", "--board", "uno"
    )


def test_a_project_remembers_its_models_name_and_its_sketch_when_it_is_moved(tmp_path):
    need_arduino()
    evomatrix.save(knob_model(), path := tmp_path / "m.evm")
    export = ["export", path, "--format", "arduino", "-o"]
    cli(*export, tmp_path / "old", "--name", "knob")
    folder = (tmp_path / "old").rename(tmp_path / "new")
    cli(*export, folder)
    assert [file.name for file in folder.glob("*.ino")] == ["old.ino"]
    assert list(open_project(folder, "sim").models()) == ["knob"]
    assert build_project(open_project(folder, "sim")).flash > 0
    cli(*export, folder, "--name", "other")
    assert "holds knob and other" in refused(*export, folder)


def test_a_project_remembers_a_board_that_has_no_store(tmp_path):
    board = replace(find_board("mega"), store=None)
    evomatrix.export(knob_model(), tmp_path, format="platformio", board=board)
    evomatrix.export(knob_model(), tmp_path, format="platformio")
    assert open_project(tmp_path, "flash").board == board


@pytest.mark.filterwarnings("error")
def test_export_warns_only_when_a_board_would_not_find_its_lessons(tmp_path):
    model = taught_knob()
    evomatrix.export(model, tmp_path, format="arduino")
    model.rename("low", "quiet")
    evomatrix.export(model, tmp_path, format="arduino")
    evomatrix.export(model.copy(frozen=True), tmp_path, name="fixed", format="arduino")
    with pytest.warns(EvomatrixWarning, match="moves the store of model"):
        evomatrix.export(model, tmp_path, name="second", format="arduino")


def test_with_no_board_a_model_too_large_to_save_still_builds_and_says_so(tmp_path):
    need_arduino()
    evomatrix.save(evomatrix.new(*small_digits(), ram=1024), path := tmp_path / "m.evm")
    said = cli("export", path, "--format", "arduino", "-o", tmp_path / "out").stderr
    assert "forgets its lessons" in said
    assert build_project(open_project(tmp_path / "out", "sim")).ram > 1000


@pytest.mark.parametrize(("format", "board"), [("arduino", "leonardo"), ("platformio", "mega")])
def test_the_analog_example_builds_for_the_other_avr_chips(format, board, tmp_path):
    need_arduino()
    evomatrix.export(taught_knob(), tmp_path / "out", format=format, board=board)
    image = build_project(open_project(tmp_path / "out", "sim"))
    if board == "mega":
        mega = AvrBoard(image.segments, "atmega2560")
        mega.set_analog(0, 900)
        assert lines(mega, 0.3) == ["1 high"]
    else:
        assert b"high" in b"".join(content for _, content in image.segments)


def test_a_library_installs_and_its_example_reports_an_analog_pin(tmp_path):
    need_arduino()
    evomatrix.export(taught_knob(), tmp_path / "knob", name="knob", format="arduino-library")
    examples = tmp_path / "knob/examples"
    assert {path.name for path in examples.iterdir()} == {"AnalogPin", "Mpu6050", "TeachByButton"}
    board = AvrBoard(
        build_sketch(examples / "AnalogPin/AnalogPin.ino", libraries=[tmp_path]).segments
    )
    for counts, verdict in ((100, "0 low"), (900, "1 high"), (500, "unknown")):
        board.set_analog(0, counts)
        assert lines(board, 0.3) == [verdict]


@pytest.mark.parametrize("units", [1, [1 / 16384] * 3 + [1 / 131] * 3])
def test_the_mpu6050_example_reads_all_six_axes(units):
    need_arduino()
    poses = np.vstack([np.eye(6) * -12001, np.eye(6) * 9001])
    values, names = poses * units, [f"pose {i:02}" for i in range(12)]
    model = evomatrix.new(values, names, board="uno")
    model.learn(values, names)
    board = AvrBoard(build_model(model, example="mpu6050").segments)
    assert lines(board, 0.3) == []  # no sensor, no verdict

    registers = board.attach_i2c(MPU6050)
    registers[PWR_MGMT_1] = 0x40
    board.cut_power()
    for i, pose in enumerate(poses):
        with_temperature = np.insert(pose, 3, 32000).astype(">i2")
        registers[ACCEL_XOUT_H : ACCEL_XOUT_H + 14] = with_temperature.tobytes()
        assert lines(board, 0.2) == [f"{i} pose {i:02}"]
    assert registers[PWR_MGMT_1] == 1


def test_buttons_teach_with_no_pc_and_the_lessons_survive_a_power_cut():
    need_arduino()
    board = AvrBoard(build_model(knob_model(), example="button").segments)
    for pin, counts in ((4, 200), (5, 800)):
        board.set_analog(0, counts)
        board.drive("D", pin, high=False)
        board.exchange(b"", 0.5)
        board.drive("D", pin, high=True)
    board.exchange(b"", 3)
    board.cut_power()
    for counts, verdict in ((200, "0 "), (800, "1 ")):
        board.set_analog(0, counts)
        assert lines(board, 0.3) == [verdict]


@pytest.mark.filterwarnings("ignore:.*drop its.* lessons")
def test_two_learning_models_in_one_sketch_each_keep_their_lessons(tmp_path):
    need_arduino()
    models, folder = {"left": knob_model(), "right": taught_knob()}, tmp_path / "out"
    for name, model in models.items():
        evomatrix.export(model, folder, name=name, format="arduino")
    edit(folder / "out.ino", "void setup() {", '#include "left.h"\nleft_t l;\nvoid setup() {')
    edit(folder / "out.ino", "  right_begin(", "  left_begin(&l);\n  right_begin(")
    edit(folder / "out.ino", "  right_poll(", "  left_poll(&l);\n  right_poll(")
    board = AvrBoard(build_project(open_project(folder, "sim")).segments)
    taught = {
        name: evomatrix.teach(model, [[400]], [name], port=SimulatedLine(board), name=name)
        for name, model in models.items()
    }
    board.cut_power()
    for name, model in taught.items():
        assert evomatrix.pull(model, port=SimulatedLine(board), name=name).state == model.state

    large = evomatrix.new(*small_digits(), board="uno")
    with pytest.raises(EvomatrixError, match="would get 512 B"):
        evomatrix.export(large, folder, name="left", format="arduino")
    (folder / "right.c").unlink()
    with pytest.warns(EvomatrixWarning, match="other inputs"):
        evomatrix.export(large, folder, name="left", format="arduino")


def test_two_libraries_that_would_share_a_store_do_not_link(tmp_path):
    need_arduino()
    for name in ("left", "right"):
        evomatrix.export(knob_model(), tmp_path / name, name=name, format="arduino-library")
    sketch = tmp_path / "left/examples/AnalogPin/AnalogPin.ino"
    edit(sketch, '#include "left.h"', '#include "left.h"\n#include "right.h"')
    with pytest.raises(BuildError, match="export_both_learning_models_into_one_library"):
        build_sketch(sketch, libraries=[tmp_path])


def test_the_sampler_keeps_time_and_counts_overruns(tmp_path):
    need("gcc")
    evomatrix.export(knob_model(), tmp_path, format="c-board")
    (tmp_path / "main.c").write_text("""
        #include <stdio.h>
        #include "evomatrix_sampler.h"
        int main(void) {
            const uint32_t start = UINT32_MAX - 250, times[] = {99, 130, 199, 200, 650, 699, 700};
            evm_sampler_t sampler;
            evm_sampler_begin(&sampler, 100, start);
            for (int i = 0; i < 7; i++) {
                printf("%d", evm_sampler_due(&sampler, start + times[i]));
            }
            printf(" %u", sampler.overruns);
        }""")
    subprocess.run(["gcc", *WARNINGS, "main.c", "-o", "main"], cwd=tmp_path, check=True)
    assert subprocess.check_output(tmp_path / "main") == b"0101101 3"


@pytest.mark.parametrize("name", ["evolutive-frozen", "threshold", "window-lanes"])
def test_the_sketch_of_other_models_gives_a_verdict_and_serves_the_link(name):
    need_arduino()
    model = specimen(name)
    board = AvrBoard(build_model(model).segments)
    assert len(lines(board, 1)) == 1
    assert evomatrix.pull(model, port=SimulatedLine(board)).labels == model.labels


@pytest.mark.parametrize("rate", [1e9, 1e-320])
def test_a_sketch_serves_the_link_at_a_rate_that_it_cannot_keep(rate):
    need_arduino()
    model = specimen("evolutive-frozen")
    model.front = replace(model.front, rate=rate)
    board = AvrBoard(build_model(model).segments)
    assert evomatrix.pull(model, port=SimulatedLine(board)).labels == model.labels


def test_the_whole_uno_firmware_leaves_room_for_the_user():
    need_arduino()
    values, labels = small_digits()
    model = evomatrix.new(values, labels, board="uno")
    image = build_model(model, example="mpu6050")
    board = AvrBoard(image.segments)
    board.attach_i2c(MPU6050)
    with evomatrix.connect(SimulatedLine(board)) as device:
        taught = evomatrix.teach(model, values[:150], labels[:150], port=device)
        assert evomatrix.verify_board(taught, port=device).exact
    board.exchange(b"", 0.5)
    print(f"{image.flash} B of flash, {image.ram} B static, {board.free_ram()} B free")
    assert len(model.state) > 800
    assert image.flash <= 16 * 1024
    assert board.free_ram() >= 300


@pytest.mark.parametrize(
    ("name", "console"), [("evolutive", "UART_NUM=0"), ("window-lanes", "USB_SERIAL_JTAG=1")]
)
def test_the_esp_idf_example_serves_the_link_on_stand_ins_for_the_sdk(name, console, tmp_path):
    need("gcc")
    model, tests, program = specimen(name), Path(__file__).parent, tmp_path / "example.exe"
    evomatrix.export(model, tmp_path, format="esp-idf")
    includes = [f"-I{path}" for path in (tmp_path / "include", *tests.glob("*_sdk"))]
    flags = ["-DESP_PLATFORM", f"-DCONFIG_ESP_CONSOLE_{console}", *WARNINGS, *includes]
    stand_ins = [tests / "idf_sdk/console.c", tests / "store_sdk/device.c"]
    storage = ["-DSTART=0x10000", "-DBYTES=0x8000", "-DSECTOR=0x4000"]
    sources = [*tmp_path.rglob("*.c"), *stand_ins]
    subprocess.run(["gcc", *flags, *storage, *sources, "-o", program], check=True)

    board_end, pc_end = os.openpty()
    tty.setraw(pc_end)
    with subprocess.Popen([program], stdin=board_end, stdout=board_end) as process:
        try:
            model.forget(model.labels[0])
            with evomatrix.connect(os.ttyname(pc_end)) as device:
                evomatrix.push(model, port=device)
                assert evomatrix.verify_board(model, port=device).exact
                assert evomatrix.pull(model, port=device).labels == model.labels
        finally:
            process.kill()
            os.close(board_end)
            os.close(pc_end)
