"""The server that these tests start on loopback: its guards, its errors and its queue."""

import asyncio
import io
import json
import socket
import threading
from http.client import HTTPConnection
from urllib.parse import urlsplit

import av
import pytest
from aiohttp import web
from PIL import Image

from jaxfoot.report.board import serving
from jaxfoot.report.board.lanes import Lane
from jaxfoot.report.video import write_animation


@pytest.fixture(scope="module")
def server(full, bundled):
    with serving(full, port=0, model=bundled) as address:
        yield urlsplit(address)


@pytest.fixture
def drawing(moment, cast):
    time = float(moment.match.time[moment.frame])
    runs = [{"player": cast[1], "route": [[0, 0]]}]
    return {"period": 1, "time": time, "runs": runs, "dragging": True}


def ask(server, path, body=None, **headers):
    connection = HTTPConnection(server.hostname, server.port, timeout=120)
    headers = {"Content-Type": "application/json"} | {
        name.replace("_", "-"): value for name, value in headers.items()
    }
    text = json.dumps(body) if isinstance(body, dict) else body
    connection.request("GET" if body is None else "POST", path, text, headers)
    with connection.getresponse() as response:
        return response.status, response.read()


def test_it_answers_only_its_own_page_on_this_machine(server):
    assert server.hostname == "127.0.0.1"
    own = {"Host": f"localhost:{server.port}", "Origin": f"http://localhost:{server.port}"}
    assert ask(server, "/match", {}, **own)[0] == 200
    assert ask(server, "/", Sec_Fetch_Site="cross-site")[0] == 200
    for headers in (
        {"Host": f"board.example:{server.port}"},
        {"Host": "localhost.board.example"},
        {"Host": ""},
        {"Origin": "http://board.example"},
        {"Origin": "null"},
        {"Origin": f"http://127.0.0.1:{server.port + 1}"},
        {"Sec_Fetch_Site": "same-site"},
    ):
        for path, body in (("/match", {}), ("/board.js", None)):
            status, text = ask(server, path, body, **headers)
            assert status == 403
            assert b"answers only" in text
    assert ask(server, "/match", {}, Content_Type="text/plain")[0] == 415


def test_it_serves_no_files_but_its_own(server):
    for path in ("/", "/board.js", "/board.css"):
        assert ask(server, path)[0] == 200
    for path in ("/server.py", "/../server.py", "/assets/panel.js", "/%2e%2e/bundle.py"):
        assert ask(server, path)[0] == 404


def test_a_malformed_request_gets_a_clear_error_and_the_next_an_answer(server, drawing):
    run = drawing["runs"][0]
    for path, body, words in (
        ("/what-if", "{", "truncated"),
        ("/what-if", b'{"runs":[{"player":"\xff"}]}', "UTF-8"),
        ("/what-if", "[]", "Expected `object`"),
        ("/what-if", {}, "period"),
        ("/what-if", drawing | {"rnus": []}, "rnus"),
        ("/what-if", drawing | {"time": 1e300}, "Nothing is tracked"),
        ("/what-if", drawing | {"time": 1}, "Move on a little"),
        ("/what-if", drawing | {"period": 9}, "Nothing is tracked"),
        ("/what-if", drawing | {"pass_to": [1e9, 0]}, "pass_to"),
        ("/what-if", drawing | {"runs": [run | {"route": []}]}, "A route is"),
        ("/what-if", drawing | {"runs": [run | {"player": "home:99"}]}, "no player"),
        ("/play", {"clock": "soon"}, "not a time"),
        ("/play", {"clock": "300:00"}, "Nothing is tracked"),
        ("/play", {}, "Give a frame"),
        ("/save", {"drawing": drawing, "format": "../x"}, "format"),
    ):
        status, text = ask(server, path, body)
        assert status == 400
        assert words.lower() in json.loads(text)["error"].lower()
    assert ask(server, "/what-if", " " * 100_000)[0] == 413
    with socket.create_connection((server.hostname, server.port)) as raw:
        raw.sendall(b"not http at all\r\n\r\n")
        assert b" 400 " in raw.recv(100)
    status, text = ask(server, "/what-if", drawing)
    assert status == 200
    assert len(json.loads(text)["samples"]) == 20


def test_a_request_that_its_page_has_overtaken_is_never_worked_on():
    done, release = [], threading.Event()

    def work(name):
        release.wait(60)
        done.append(name)
        return name

    async def drag():
        lane, names = Lane(), ["a1", "a2", "b1", "a3"]
        asked = [asyncio.create_task(lane.run(n[0], lambda n=n: work(n))) for n in names]
        await asyncio.sleep(0)
        release.set()
        return await asyncio.gather(*asked, return_exceptions=True)

    assert isinstance(asyncio.run(drag())[1], web.HTTPConflict)
    assert done == ["a1", "b1", "a3"]


def test_a_what_if_is_saved_as_a_video_and_real_play_as_a_picture(server, drawing, monkeypatch):
    monkeypatch.setattr(
        "jaxfoot.report.board.board.write_animation",
        lambda play, file: write_animation(play, file, width=320, speed=10),
    )
    _, video = ask(server, "/save", {"drawing": drawing, "format": "mp4", "control": True})
    with av.open(io.BytesIO(video)) as film:
        frames = [frame.to_ndarray() for frame in film.decode(video=0)]
    assert (frames[0] != frames[-1]).mean() > 0.01
    _, picture = ask(server, "/save", {"drawing": drawing, "format": "png", "real": True})
    assert Image.open(io.BytesIO(picture)).width == 1280


def test_the_command_serves_until_interrupted(cli, short_match_file, server, monkeypatch):
    def interrupt():
        assert opened.wait(60)
        answers.append(ask(urlsplit(addresses[0]), "/match", {})[0])
        raise KeyboardInterrupt

    answers, addresses, opened = [], [], threading.Event()
    monkeypatch.setattr("jaxfoot.cli.board._wait_for_interrupt", interrupt)
    monkeypatch.setattr("webbrowser.open", lambda url: (addresses.append(url), opened.set()))
    status, out, _ = cli("board", short_match_file, "--port", 0)
    assert (status, answers) == (0, [200])
    assert addresses[0] in out
    status, _, message = cli("board", short_match_file, "--port", server.port, "--no-open")
    assert status == 2
    assert "Try --port 0" in message
