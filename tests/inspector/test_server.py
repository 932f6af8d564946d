"""The server's guards, tried on a server that each test starts, and the command that starts one."""

import http.client
import json
import signal
import subprocess
import sys
from urllib.parse import urlsplit

import pytest
from inspector.hunt import write_hunt

from glide.errors import UsageError
from glide.inspector import Server


@pytest.fixture
def trace(tmp_path):
    return write_hunt(tmp_path / "hunt.jsonl")


@pytest.fixture
def server(serve, trace):
    return serve(trace)


def get(url, path=None, method="GET", **headers):
    """`path` is sent as it is, in place of the address's own."""
    address = urlsplit(url)
    connection = http.client.HTTPConnection(address.hostname, address.port)
    try:
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        connection.request(method, path or f"{address.path}?{address.query}", headers=headers)
        response = connection.getresponse()
        response.body = response.read()
    finally:
        connection.close()
    return response


def test_it_listens_on_loopback_alone(server):
    sockets = [one.socket for one in server._channels.values() if one.accepting]
    assert [one.getsockname() for one in sockets] == [("127.0.0.1", server.port)]


def test_every_path_needs_the_secret_of_this_run(server, serve, trace):
    secret, other_secret = (urlsplit(one.url).path for one in (server, serve(trace)))
    for rest in "", "api/sides", "api/save", "thumbnails/0", "inspector/page/main.js":
        for start in "/", "//", other_secret, secret[:-2] + "/", secret[:-1] + "x/", secret.swapcase(), "/%C3%A9/":
            response = get(server.url, start + rest)
            assert (response.status, secret.encode()[1:-1] in response.body) == (403, False)
    assert get(server.url + "api/sides").status == 200


def test_the_address_for_starting_a_browser_works_once(server):
    assert get(server.launch_url).headers["Location"] == urlsplit(server.url).path
    assert get(server.launch_url).status == 403
    assert get(server.launch_url + "api/sides").status == 403


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:8000"}, 200),
        ({"Host": "localhost:8000", "Origin": "http://localhost:8000", "Sec_Fetch_Site": "same-origin"}, 200),
        ({"Host": "elsewhere.test"}, 403),
        ({"Host": "localhost.elsewhere.test"}, 403),
        ({"Host": "127.0.0.1.elsewhere.test:80"}, 403),
        ({"Host": "localhost:80@elsewhere.test"}, 403),
        ({"Host": "elsewhere.test", "X_Forwarded_Host": "localhost"}, 403),
        ({"Host": ""}, 403),
        ({"Origin": "http://elsewhere.test"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec_Fetch_Site": "cross-site"}, 403),
        ({"Sec_Fetch_Site": "same-site", "Sec_Fetch_Dest": "document"}, 403),
    ],
)
def test_other_host_names_and_origins_are_refused_even_with_the_secret(server, headers, status):
    response = get(server.url + "api/sides", **headers)
    assert response.status == status
    assert "Access-Control-Allow-Origin" not in response.headers


def test_a_link_from_elsewhere_may_open_the_page_but_not_frame_it(server):
    assert get(server.url, Sec_Fetch_Site="cross-site", Sec_Fetch_Dest="document").status == 200
    assert get(server.url, Sec_Fetch_Site="cross-site", Sec_Fetch_Dest="iframe").status == 403


def test_no_request_can_name_a_file(server, trace):
    other, start = write_hunt(trace.with_name("other.jsonl")), urlsplit(server.url).path
    for name in other, "inspector/routes.py", "inspector/page/../routes.py", "inspector/page/%2e%2e/page/main.js":
        assert get(server.url, f"{start}{name}").status in (308, 404)
    for query in f"side={other}", f"path={other}", "frame=-1", "frame=1e400", "count=99999":
        assert get(f"{server.url}api/frame?{query}").status == 400
    assert get(server.url + "api/save", method="POST").status == 405


def test_a_trace_that_is_replaced_is_not_read(server, trace):
    write_hunt(trace.with_name("other.jsonl"), faulty=False).replace(trace)
    assert "the file has changed" in json.loads(get(server.url + "api/scene?frame=2").body)["error"]


def test_a_port_in_use_is_reported(server, inspect, trace):
    with pytest.raises(UsageError, match=f"cannot listen on port {server.port}"):
        Server(inspect(trace).inspection, server.port)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.gtrace"], "missing.gtrace"),
        ([__file__], "not a trace"),
        (["TRACE", __file__], "not a trace"),
        (["TRACE", "--offset", "1"], "for a second side"),
        (["TRACE", "--frame", "1", "--at", "3"], "only one of"),
    ],
)
def test_bad_input_gets_a_message_and_no_server(cli, trace, arguments, message):
    result = cli("inspect", "--no-browser", *(trace if word == "TRACE" else word for word in arguments))
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


@pytest.mark.skipif(sys.platform == "win32", reason="a child cannot be sent Ctrl-C alone")
def test_the_command_prints_its_address_and_serves_until_ctrl_c(trace):
    command = [sys.executable, "-m", "glide", "inspect", trace, "--no-browser", "--frame", "2"]
    restore_ctrl_c = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, preexec_fn=restore_ctrl_c) as process:
        try:
            url = process.stdout.readline().strip()
            assert (urlsplit(url).fragment, get(url).status) == ("frame=2", 200)
        finally:
            process.send_signal(signal.SIGINT)
    assert process.returncode == 0
