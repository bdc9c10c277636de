"""`verletcli play` as a process: whom it answers, and how it ends."""

import asyncio
import json
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import aiohttp
import pytest
from helpers import processes_in

from verletcli.playing.export import Export


@contextmanager
def launched(*arguments, **environment):
    command = [sys.executable, "-m", "verletcli", "play", *arguments]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env=os.environ | environment, **pipes) as process:
        try:
            yield process, urlsplit(process.stdout.readline().strip())
        finally:
            process.kill()


def exchange(address, requests, until):
    """Sends these as the page would, and returns the first description that passes `until`."""

    async def talk():
        url = f"http://{address.netloc}/socket?{address.query}"
        async with aiohttp.ClientSession() as client, client.ws_connect(url) as link:
            for request in requests:
                await link.send_str(request if isinstance(request, str) else json.dumps(request))
            async for message in link:
                if message.type == aiohttp.WSMsgType.TEXT:
                    if until(about := message.json()):
                        return about
                    await link.send_json({"do": "shown"})

    return asyncio.run(asyncio.wait_for(talk(), 60))


@pytest.mark.slow
def test_it_answers_only_its_own_page():
    Path("notes.txt").write_text("private")
    with launched("--no-open") as (_, address):

        def status(target, **headers):
            connection = HTTPConnection(address.netloc)
            connection.request("GET", target, headers=headers)
            return connection.getresponse().status

        token = f"?{address.query}"
        assert address.hostname == "127.0.0.1"
        assert status(f"/{token}") == status(f"/{token}", Host=f"localhost:{address.port}") == 200
        for path in ("/", "/socket"):
            assert {
                status(path),
                status(f"{path}?token=wrong%C3%A9"),
                status(path + token, Host=f"another.invalid:{address.port}"),
                status(path + token, Origin="http://another.invalid"),
                status(path + token, Origin="null"),
            } == {403}
        assert status(f"/notes.txt{token}") == status(f"/../notes.txt{token}") == 404


@pytest.mark.slow
def test_a_wrong_request_is_answered_and_the_board_plays_on():
    wrong = [
        "[",
        "7",
        {},
        {"do": "__init__"},
        {"do": "set"},
        {"do": "pointer", "event": "down", "x": "a"},
    ]
    wrong += [
        {"do": "colour", "name": [], "value": 3},
        {"do": "set", "name": "passes", "value": -1},
    ]
    with launched("--no-open") as (_, address):
        exchange(address, wrong, lambda about: "passes" in about.get("problem", ""))
        assert exchange(address, [], lambda about: about["live"]["step"] > 5)["error"] is None


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="this reads /proc")
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_stopping_it_in_mid_export_leaves_no_process_and_no_file(stop, tmp_path):
    Path("long.pointer").write_text("wait 900s")
    with launched("--no-open", "--script", "long.pointer") as (process, address):
        exchange(address, [{"do": "export", "replacing": []}], lambda about: about["exporting"])
        while len(os.listdir()) == 1:
            time.sleep(0.02)
        process.send_signal(stop)
        assert (process.wait(60), process.stderr.read().strip()) == (130, "verletcli: interrupted")
    assert os.listdir() == ["long.pointer"]
    assert not processes_in(tmp_path)


@pytest.mark.skipif(sys.platform != "linux", reason="this reads /proc")
@pytest.mark.slow
def test_an_export_tidies_up_even_if_play_is_given_no_time_to(tmp_path):
    """That is how Windows ends any process."""
    Path("long.pointer").write_text("wait 900s")
    with launched("--no-open", "--script", "long.pointer") as (process, address):
        exchange(address, [{"do": "export", "replacing": []}], lambda about: about["exporting"])
        while len(os.listdir()) == 1:
            time.sleep(0.02)
        process.kill()
    while processes_in(tmp_path):
        time.sleep(0.02)
    assert os.listdir() == ["long.pointer"]


@pytest.mark.slow
def test_stopping_an_export_needs_no_signal(monkeypatch):
    """On Windows, to terminate a process is to kill it."""
    monkeypatch.setattr(subprocess.Popen, "terminate", subprocess.Popen.kill)
    export = Export(["render", "rope", "--duration", "900", "--out", "a.gif"], Path("a.gif"))
    while not os.listdir():
        assert export.result() is None
        time.sleep(0.02)
    export.stop()
    assert os.listdir() == []


@pytest.mark.skipif(os.name != "posix", reason="this stands a shell script in for the browser")
@pytest.mark.slow
def test_it_opens_a_browser_at_the_address_that_it_prints():
    browser = Path("browser").resolve()
    browser.write_text('#!/bin/sh\necho "$1" > opening && mv opening opened\n')
    browser.chmod(0o755)
    with launched(BROWSER=str(browser)) as (process, address):
        while not Path("opened").exists() and process.poll() is None:
            time.sleep(0.02)
    assert Path("opened").read_text().strip() == address.geturl()


@pytest.mark.slow
def test_a_board_that_is_broken_from_the_start_is_shown_as_such():
    Path("mine.py").write_text("\nboom()")
    with launched("mine.py", "--no-open") as (_, address):
        assert "mine.py:2: NameError" in exchange(address, [], bool)["error"]


@pytest.mark.parametrize(
    ("arguments", "problem"),
    [
        ("roep", "did you mean 'rope'"),
        ("absent.py", "absent.py"),
        ("rope --set pases=3", "did you mean 'passes'"),
        ("rope --script absent", "absent"),
        ("rope --port 99999", "--port"),
    ],
)
def test_a_wrong_start_is_an_error(cli, arguments, problem):
    assert problem in cli(f"play --no-open {arguments}", code=2).err


def test_a_port_that_is_taken_is_named(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"port {port}" in cli(f"play --no-open --port {port}", code=2).err
