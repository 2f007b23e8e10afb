"""The whole path to a board: real PlatformIO, avrdude and optiboot, and the virtual Uno."""

import os
import signal
import subprocess
import sys
from contextlib import contextmanager
from types import SimpleNamespace

import pytest
import serial
from serial.tools.list_ports_common import ListPortInfo

import evomatrix
import offline_platformio
from board_support import edit, knob_model, need_arduino, small_digits
from evomatrix.errors import EvomatrixError, EvomatrixWarning
from evomatrix.link import flash as flashing
from evomatrix.link.errors import InvalidState
from evomatrix.model.boards import find_board
from evomatrix.targets.platformio import Sizes
from evomatrix.virtual.avr import AvrBoard
from evomatrix.virtual.bootloaders import bootloader
from evomatrix.virtual.ports import PtyPort
from support import cli, cli_json, need, refused, write_csv


@pytest.fixture(scope="module")
def platformio_settings(tmp_path_factory):
    need_arduino()
    need("avrdude")
    return offline_platformio.install(tmp_path_factory.mktemp("platformio"))


@pytest.fixture
def uno(platformio_settings, monkeypatch):
    """A new Uno that holds only its bootloader."""
    for name, value in platformio_settings.items():
        monkeypatch.setenv(name, value)
    with PtyPort(AvrBoard([], bootloader=bootloader("atmega328p"))) as port:
        yield port


def test_flash_teach_cut_the_power_and_pull(uno, tmp_path, monkeypatch):
    values, labels = small_digits()
    data, port = write_csv(tmp_path / "digits.csv", values, labels), ("--port", uno.name)
    empty, pulled, emulated = (tmp_path / f"{name}.evm" for name in ("empty", "pulled", "emulated"))
    cli("new", "--like", data, "--board", "uno", "-o", empty)
    cli("learn", empty, data, "-o", emulated)

    # It is the one board on USB, and after the upload it is gone for a moment.
    plugged = ListPortInfo(uno.name)
    plugged.vid = 0x2341
    usb = [[plugged], [], [plugged]]
    monkeypatch.setattr("evomatrix.link.ports.comports", lambda: usb.pop(0))
    flashed = cli_json("flash", empty, "--board", "uno")
    assert flashed["port"] == uno.name
    assert (flashed["exact"], flashed["backups"], flashed["kept"]) == (True, [], [])
    assert flashed["reports"]["model"]["steps"] > 400

    cli("teach", empty, data, *port)
    uno.cut_power()
    cli("pull", empty, "-o", pulled, *port)
    assert evomatrix.load(pulled).state == evomatrix.load(emulated).state
    assert evomatrix.evaluate(evomatrix.load(pulled), values, labels).accuracy > 0.8


@pytest.mark.filterwarnings("ignore:.*drop its.* lessons")
def test_lessons_stay_when_the_sketch_changes_and_are_backed_up_when_the_model_does(uno, tmp_path):
    model, folder = knob_model(), tmp_path / "knob"
    evomatrix.export(model, folder, name="knob", format="arduino")
    evomatrix.flash(folder, port=uno.name)
    taught = evomatrix.teach(model, [[100], [900]], ["low", "high"], port=uno.name)

    # The new sketch wipes the store once, as some boards' uploaders do.
    wipe = "if (EEPROM[1023] != 7) { for (auto cell : EEPROM) cell.update(255); EEPROM[1023] = 7; }"
    edit(folder / "knob.ino", "void setup() {", f"#include <EEPROM.h>\nvoid setup() {{ {wipe}")
    again = evomatrix.flash(folder, port=uno.name)
    assert again.exact and again.kept == ["knob"]
    assert uno.board.eeprom[1023] == 7
    assert evomatrix.pull(model, port=uno.name).state == taught.state

    other = knob_model()
    other.learn([[500]], "middle")
    evomatrix.export(other, folder, name="knob", format="arduino")
    with pytest.warns(EvomatrixWarning, match="no longer knows 'unnamed-.*', 'unnamed-"):
        replaced = evomatrix.flash(folder, port=uno.name)
    assert replaced.exact and replaced.kept == []
    assert evomatrix.load(replaced.backups[0]).state == taught.state
    assert evomatrix.pull(other, port=uno.name).state == other.state


@pytest.mark.filterwarnings("ignore:.*drop its.* lessons")
def test_lessons_follow_a_renamed_model_into_its_share_of_the_store(uno, tmp_path):
    knob, folder = knob_model(), tmp_path / "both"
    # This sketch's bug spoils its state in RAM, which must not keep the mended one off the board.
    evomatrix.export(knob, broken := tmp_path / "broken", format="arduino")
    spoil = "state.memory.count[0] = 1; state.memory.label[0] = 200; return;"
    edit(broken / "broken.ino", "  if (!evm_sampler_due", f"{spoil}  if (!evm_sampler_due")
    with pytest.raises(InvalidState):
        evomatrix.flash(broken, port=uno.name)
    evomatrix.flash(knob, port=uno.name)
    taught = evomatrix.teach(knob, [[100], [900]], ["low", "high"], port=uno.name)

    pair = evomatrix.new(inputs=2, ranges=[(0, 1023)], ram=200)
    evomatrix.export(pair, folder, name="first", format="arduino")
    evomatrix.export(knob, folder, name="second", format="arduino")
    edit(folder / "both.ino", "void setup() {", '#include "first.h"\nfirst_t f;\nvoid setup() {')
    edit(folder / "both.ino", "  second_begin(", "  first_begin(&f);\n  second_begin(")
    edit(folder / "both.ino", "  second_poll(", "  first_poll(&f);\n  second_poll(")
    flashed = evomatrix.flash(folder, port=uno.name)
    assert flashed.exact and flashed.kept == ["second"]
    assert evomatrix.load(flashed.backups[0]).state == taught.state
    uno.cut_power()
    assert evomatrix.pull(knob, port=uno.name).state == taught.state


def test_only_a_board_with_partitions_takes_its_room_from_the_build():
    sizes = Sizes(flash=2_000_000, ram=0, most_flash=3_145_728)
    assert flashing._room(find_board("esp32"), sizes).flash == 3_145_728
    assert flashing._room(find_board("pico"), sizes).flash == 0x100000  # where its store begins


@pytest.mark.parametrize(
    ("code", "complaint"),
    [
        ("no_such_function();", r"main\.cpp:\d+.*no_such_function.*not touched"),
        ("static volatile char big[1500]; big[micros()]++;", r"needs 2,\d+ B of RAM.* 2,048 B"),
    ],
)
def test_a_sketch_that_cannot_run_is_refused_before_upload(code, complaint, uno, tmp_path):
    evomatrix.export(knob_model(), tmp_path / "knob", format="platformio")
    edit(tmp_path / "knob/src/main.cpp", "void setup() {", f"void setup() {{ {code}")
    progress = []
    with pytest.raises(EvomatrixError, match=complaint):
        evomatrix.flash(tmp_path / "knob", port=uno.name, on_progress=progress.append)
    assert progress == ["Building for the Arduino Uno."]


def test_a_busy_port_and_a_folder_that_is_no_project_are_refused(uno, tmp_path):
    evomatrix.save(knob_model(), path := tmp_path / "knob.evm")
    with serial.Serial(uno.name, exclusive=True):
        assert "is busy" in refused("flash", path, "--port", uno.name)
    assert "is not a project" in refused("flash", tmp_path, "--port", uno.name)


def test_the_board_is_told_from_its_usb_identity(monkeypatch):
    plugged = [("mega", 0x2341, 0x0042), ("copy", 0x1A86, 0x7523), ("esp", 0x303A, 0x1001)]
    ports = [SimpleNamespace(device=name, vid=vid, pid=pid) for name, vid, pid in plugged]
    monkeypatch.setattr(flashing, "comports", lambda: ports)
    assert [flashing.board_on(port).name for port in ("mega", "copy")] == ["mega", "uno"]
    with pytest.raises(EvomatrixError, match="esp32-c3-usb or esp32-s3-usb"):
        flashing.board_on("esp")


@contextmanager
def sim_command(*arguments, stop):
    command = [sys.executable, "-m", "evomatrix", "sim", *map(str, arguments), "--speed", "4"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().strip()
        finally:
            process.send_signal(stop)
    assert process.returncode == (-stop if stop == signal.SIGKILL else 0)


def test_sim_prints_its_port_and_keeps_its_eeprom_even_when_killed(tmp_path):
    need_arduino()
    model, storage = knob_model(), ("--storage", tmp_path / "eeprom.bin")
    evomatrix.save(model, path := tmp_path / "knob.evm")
    with sim_command(path, "--board", "uno", *storage, stop=signal.SIGKILL) as port:
        taught = evomatrix.teach(model, [[100], [900]], ["low", "high"], port=port)
    with sim_command(path, *storage, stop=signal.SIGTERM) as port:
        assert evomatrix.pull(model, port=port).state == taught.state
    assert "not this board's storage" in refused("sim", path, "--storage", path)


def test_a_virtual_board_that_loses_its_storage_stops_and_says_so(tmp_path):
    need_arduino()
    model = knob_model()
    port = evomatrix.sim(model, storage=tmp_path / "eeprom.bin", speed=100)
    (tmp_path / "eeprom.bin").unlink()
    with pytest.raises(EvomatrixError):
        evomatrix.teach(model, [[100]], ["low"], port=port.name)
    assert not port.running
    with pytest.raises(EvomatrixError, match=r"Cannot write .*eeprom\.bin"):
        port.close()


@pytest.mark.filterwarnings("ignore:There is no simulator")
def test_the_board_built_for_this_pc_keeps_its_storage_and_spoils_no_other_file(tmp_path):
    model, path = knob_model("pico"), tmp_path / "knob.evm"
    evomatrix.save(model, path)
    with pytest.raises(EvomatrixError, match="not this board's storage"):
        evomatrix.sim(model, board="pico", storage=path).close()
    assert evomatrix.load(path).state == model.state
    on_pico = {"board": "pico", "storage": tmp_path / "new folder" / "flash.bin"}
    with evomatrix.sim(model, **on_pico) as port:
        taught = evomatrix.teach(model, [[100]], "low", port=port.name)
    with evomatrix.sim(model, **on_pico) as port:
        assert evomatrix.pull(model, port=port.name).state == taught.state


def test_a_model_too_large_for_an_uno_runs_on_a_mega_that_avrdude_can_reach(tmp_path):
    need_arduino()
    need("avrdude")
    values, labels = small_digits()
    model, image = evomatrix.new(values, labels, ram=1500), tmp_path / "image.bin"
    with pytest.warns(EvomatrixWarning, match="Mega"), evomatrix.sim(model) as mega:
        taught = evomatrix.teach(model, values[:20], labels[:20], port=mega.name)
        mega.cut_power()
        assert evomatrix.pull(model, port=mega.name).state == taught.state
        image.write_bytes(b"uploaded")
        avrdude = ["avrdude", "-D", "-p", "m2560", "-c", "wiring", "-b", "115200", "-P", mega.name]
        subprocess.run([*avrdude, "-U", f"flash:w:{image}:r"], check=True, timeout=60)


@pytest.mark.parametrize(("board", "cause"), [("uno", "AVR tools"), ("esp32", "no simulator")])
def test_sim_falls_back_to_the_build_for_this_pc(board, cause, monkeypatch):
    model = knob_model(board)
    monkeypatch.setenv("PATH", os.devnull)
    with pytest.warns(EvomatrixWarning, match=cause), evomatrix.sim(model, board=board) as port:
        taught = evomatrix.teach(model, [[100], [900]], ["low", "high"], port=port.name)
        port.cut_power()
        assert evomatrix.pull(model, port=port.name).state == taught.state
