"""`download`, against a host and a proxy on loopback. Nothing here reaches the network."""

import socket
import stat
import threading
import time
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import pytest

from jaxfoot import JaxfootError
from jaxfoot.tracking import read, write
from jaxfoot.tracking.io import fetching, open_data
from tests.tracking import vendor_formats

ENDINGS = {
    "skillcorner": ("extrapolated.jsonl", "match.json"),
    "sportec": ("positions_raw_observed", "matchinformation"),
    "metrica": ("Home_Team.csv", "Away_Team.csv"),
    "epts": ("3_tracking.txt", "3_metadata.xml"),
}


class Host(BaseHTTPRequestHandler):
    """Serves every open match, and answers as a proxy would when it is asked as one."""

    def do_GET(self):
        server = self.server
        server.asked.append(self.path)
        if "/raw/" in self.path:
            self.send_response(302)
            self.send_header("Location", urlsplit(self.path).path.replace("/raw/", "/media/"))
            return self.end_headers()
        if "Sample_Game_2" in self.path:
            return self.send_error(404)
        body = next(body for part, body in server.files.items() if part in self.path)
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        server.send(self.wfile, body)

    def do_CONNECT(self):
        self.server.asked.append(f"CONNECT {self.path}")
        self.send_error(403)

    def log_message(self, *_):
        pass


@pytest.fixture
def host(monkeypatch, tmp_path):
    for name in ("http", "https", "all", "no"):
        monkeypatch.delenv(f"{name}_proxy", raising=False)
        monkeypatch.delenv(f"{name.upper()}_PROXY", raising=False)
    monkeypatch.setenv("JAXFOOT_CACHE", str(tmp_path / "cache"))
    with ThreadingHTTPServer(("127.0.0.1", 0), Host) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.asked, server.send = [], lambda stream, body: stream.write(body)
        server.files = {
            part: path.read_bytes()
            for format, parts in ENDINGS.items()
            for part, path in zip(
                parts, vendor_formats.write(format, tmp_path / format), strict=True
            )
        }
        for name in ("GITHUB", "HUGGING_FACE"):
            monkeypatch.setattr(open_data, name, server.url)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def closed_port():
    """Ours while the test runs, and refusing connections."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


def test_it_lists_matches_and_licences(host, cli):
    status, text, _ = cli("download")
    assert (status, host.asked, text.count("skillcorner-")) == (0, [], 20)
    assert all(word in text for word in ("MIT", "CC BY 4.0", "idsse-J03WPY", "2016236"))
    assert "no open match" in cli("download", "final")[2]


def test_it_fetches_once_into_a_private_cache_and_mends_it(host, cli, tmp_path):
    _, text, _ = cli("download", "J03WPY", "skillcorner-1874553", "-o", tmp_path / "open")
    assert "CC BY 4.0" in read(text.splitlines()[0]).notes[-1]
    assert read(text.splitlines()[1]).filled.sum() == 42
    assert host.asked[0].endswith("matchinformation_DFL-COM-000002_DFL-MAT-J03WPY.xml")
    host.asked.clear()
    cached = open_data.cached_path("idsse-J03WPY")
    assert (cli("download", "idsse-J03WPY")[1].strip(), host.asked) == (str(cached), [])
    assert len(list(cached.parent.iterdir())) == 2
    cached.write_text("damaged")
    assert len(open_data.download("idsse-J03WPY").time) == 20
    assert [stat.S_IMODE(path.stat().st_mode) for path in (cached, cached.parent)] == [0o600, 0o700]


def test_a_match_cached_without_its_estimates_marked_is_fetched_again(host):
    match = open_data.download("2016236")
    old = replace(match, filled=None, notes=("estimates, which kloppy does not mark.",))
    open_data.cached_path(match.name).unlink()
    write(old, open_data.cached_path(match.name))
    assert open_data.download("2016236").filled.sum() == 42


def test_one_failure_does_not_cost_the_others(host, cli, tmp_path):
    status, _, message = cli("download", "metrica", "-o", tmp_path / "open")
    assert (status, "answered 404" in message, "offline" in message) == (2, True, False)
    assert sorted(path.stem for path in (tmp_path / "open").iterdir()) == ["metrica-1", "metrica-3"]


def test_a_users_file_is_replaced_only_when_asked(host, cli, simulated, tmp_path):
    mine, command = tmp_path / "metrica-1.parquet", ("download", "metrica-1", "-o", tmp_path)
    write(simulated, mine)
    status, _, message = cli(*command)
    assert (status, "--overwrite" in message, len(read(mine).time)) == (2, True, 2400)
    assert [cli(*command, "--overwrite")[0], cli(*command)[0], len(read(mine).time)] == [0, 0, 20]


def test_the_proxy_is_used_unless_the_host_is_exempt(host, closed_port, monkeypatch):
    origin = f"http://127.0.0.1:{closed_port}"
    monkeypatch.setattr(open_data, "GITHUB", origin)
    monkeypatch.setenv("HTTP_PROXY", host.url)
    assert len(open_data.download("metrica-1").time) == 20
    assert all(path.startswith(origin) for path in host.asked)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    with pytest.raises(JaxfootError, match=r"Could not connect to 127\.0\.0\.1"):
        open_data.download("metrica-3")


def test_a_proxy_that_refuses_is_named_without_its_password(host, closed_port, monkeypatch):
    monkeypatch.setattr(open_data, "GITHUB", f"https://127.0.0.1:{closed_port}")
    monkeypatch.setenv("HTTPS_PROXY", host.url.replace("//", "//me:secret@"))
    with pytest.raises(JaxfootError, match=r"403.*HTTPS_PROXY") as caught:
        open_data.download("metrica-1")
    assert host.asked == [f"CONNECT 127.0.0.1:{closed_port}"]
    assert not any(word in str(caught.value) for word in ("secret", "offline"))


def test_only_silence_times_out(host, monkeypatch, tmp_path):
    def trickle(stream, body):
        for start in range(0, len(body), len(body) // 15):
            stream.write(body[start : start + len(body) // 15])
            time.sleep(0.1)

    url, host.send = f"{host.url}/match.json", trickle
    monkeypatch.setattr(fetching, "STALL_SECONDS", 1.0)
    fetching.fetch(url, tmp_path / "slow")
    assert (tmp_path / "slow").read_bytes() == host.files["match.json"]
    host.send = lambda *_: time.sleep(1.5)
    with pytest.raises(JaxfootError, match="sent nothing for 1 s"):
        fetching.fetch(url, tmp_path / "stalled")


def test_half_a_file_is_never_taken_for_the_whole(host):
    host.send = lambda stream, body: stream.write(b"".join(body.splitlines(True)[:-5]))
    with pytest.raises(JaxfootError, match="broke before"):
        open_data.download("metrica-1")
    assert not list(open_data.cached_path("metrica-1").parent.iterdir())


def test_offline_is_said_when_no_name_resolves(host, monkeypatch):
    def no_network(*_, **__):
        raise socket.gaierror(socket.EAI_AGAIN, "Temporary failure in name resolution")

    monkeypatch.setattr(socket, "getaddrinfo", no_network)
    with pytest.raises(JaxfootError, match="offline"):
        open_data.download("metrica-1")
