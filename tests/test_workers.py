"""A seed gives one model on any workers: this process, several, or a cluster that loses one."""

import os
import signal
import socket
import subprocess
import sys
import threading

import psutil
import pytest
from distributed import LocalCluster

import evomatrix
from evolution_support import evolve, noisy
from evomatrix import EvomatrixError, workers
from evomatrix.arithmetic.twin import source_stamp
from evomatrix.model.file import encode
from evomatrix.workers import spread, working_on
from support import cli, write_csv

LOOPBACK = "127.0.0.1"


def local_cluster(count):
    address = f"{LOOPBACK}:0"
    return LocalCluster(
        n_workers=count,
        threads_per_worker=1,
        host=LOOPBACK,
        dashboard_address=address,
        worker_dashboard_address=address,
        silence_logs=50,
    )


def listening():
    """The addresses on which this process and its children listen."""
    family = [psutil.Process(), *psutil.Process().children(recursive=True)]
    links = (link for p in family if p.status() != "zombie" for link in p.net_connections())
    return {link.laddr for link in links if link.status == "LISTEN"}


def test_two_processes_give_the_model_of_one():
    alone, before = evolve(*noisy()), listening()
    assert encode(evolve(*noisy(), jobs=2)) == encode(alone)
    with working_on(2):
        assert os.getpid() not in spread(lambda _: os.getpid(), range(4))
        with pytest.raises(EvomatrixError, match="jobs=1"):
            spread(threading.Lock().acquire, [True, False])
    assert listening() <= before


def test_a_process_that_dies_is_named():
    with working_on(2), pytest.raises(EvomatrixError, match="worker process died"):
        spread(os._exit, [1, 1])


def test_far_too_many_jobs_are_not_started(monkeypatch):
    started = []
    monkeypatch.setattr("joblib.Parallel", lambda jobs, **_: started.append(jobs) or (lambda _: []))
    with working_on(10_000):
        spread(abs, [1, 2])
    assert 2 <= started[0] <= 4 * os.cpu_count()


def test_a_short_job_starts_no_process():
    with working_on():
        assert set(spread(lambda _: os.getpid(), range(4))) == {os.getpid()}


def test_a_cluster_that_loses_a_worker_gives_the_same_model():
    search, fitting = {"generations": 5}, {"frozen": True, "options": {"design": "tree"}}
    alone, fitted = evolve(*noisy(), **search), evomatrix.fit(*noisy(), jobs=1, **fitting)
    with local_cluster(2) as cluster:
        victim = next(iter(cluster.workers.values())).pid
        done = cluster.scheduler.task_prefixes

        def kill_one(progress):
            if progress.latest.number == 2:
                threading.Timer(0.02, os.kill, (victim, signal.SIGKILL)).start()

        on_cluster = {"jobs": None, "scheduler": cluster.scheduler_address}
        assert {address.ip for address in listening()} == {LOOPBACK}
        assert encode(evolve(*noisy(), progress=kill_one, **search, **on_cluster)) == encode(alone)
        assert not psutil.pid_exists(victim) or psutil.Process(victim).status() == "zombie"
        tasks = done["call"].state_counts["memory"]
        assert tasks >= 5 * 8
        assert encode(evomatrix.fit(*noisy(), **fitting, **on_cluster)) == encode(fitted)
        assert done["call"].state_counts["memory"] > tasks


def test_a_missing_cluster_is_named(monkeypatch):
    monkeypatch.setattr(workers, "CONNECT_SECONDS", 0.5)
    with socket.socket() as deaf:
        deaf.bind((LOOPBACK, 0))
        with pytest.raises(EvomatrixError, match="No dask scheduler answers"):
            evolve(*noisy(), jobs=None, scheduler=f"tcp://{LOOPBACK}:{deaf.getsockname()[1]}")
    monkeypatch.setattr(workers, "CONNECT_SECONDS", 2)
    with local_cluster(0) as cluster, pytest.raises(EvomatrixError, match="has no workers"):
        evolve(*noisy(), jobs=None, scheduler=cluster.scheduler_address)
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(EvomatrixError, match=r"evomatrix\[cluster\]"):
        evolve(*noisy(), jobs=None, scheduler=LOOPBACK)


def test_the_same_command_goes_on_after_ctrl_c(tmp_path):
    table, model = write_csv(tmp_path / "t.csv", *noisy()), tmp_path / "m.evm"
    arguments = ["evolve", table, "-o", model, "--population", "8", "--jobs", "1"]
    command = [sys.executable, "-m", "evomatrix", *arguments, "--time-limit", "10m"]
    heeding = lambda: signal.signal(signal.SIGINT, signal.default_int_handler)  # noqa: E731
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, preexec_fn=heeding) as run:
        assert run.stderr.readline().startswith("Generation 1: ")
        run.send_signal(signal.SIGINT)
        assert "the same command goes on" in run.stderr.read()
    assert run.returncode == 130
    assert "Generation 1:" not in cli(*arguments, "--generations", 30).stderr
    unbroken = evolve(table, generations=evomatrix.load(model).lineage.history[-1].number)
    assert model.read_bytes() == encode(unbroken)


def test_a_worker_that_imports_less_shares_the_compiled_code():
    code = "from evomatrix.arithmetic import twin as t; print(t.source_stamp())"
    assert int(subprocess.check_output([sys.executable, "-c", code])) == source_stamp()
