"""The web proxy, as scripts see it, and the web port's other small services."""

import json
import socket
from urllib.parse import urlsplit

import pytest

from harness import Cluster, pages, reports, stranger, wait_until, web
from harness.api import Api
from harness.ha import HaCluster
from harness.rest import CLUSTER, Rest
from harness.site_files import GRPC_ADDRESS, NODE_WEB_ADDRESS, WEB_ADDRESS

pytestmark = pytest.mark.heddle_only

BROWSER = {"Upgrade-Insecure-Requests": "1", "User-Agent": "Mozilla/5.0"}


@pytest.fixture(scope="module")
def cluster():
    with Cluster(nodes=1) as shared:
        yield shared


@pytest.fixture
def api(cluster):
    with Api(cluster.resourcemanager.port(GRPC_ADDRESS)) as own:
        yield own


@pytest.fixture
def port(cluster):
    return cluster.resourcemanager.port(WEB_ADDRESS)


@pytest.fixture
def site():
    with pages.serve() as own:
        yield own


@pytest.fixture
def base(api, site):
    return "/proxy/" + pages.register(api, f"localhost:{site.port}/ui")[0]


def test_it_forwards_the_request_and_names_the_viewer(port, site, base):
    site.answers["/ui/a%20b"] = (201, {"Content-Type": "text/x", "Set-Cookie": "a=b"}, "made")
    secrets = {"Cookie": "other=secret", "Authorization": "secret"}

    status, headers, body = web.request(
        port, f"{base}/a%20b?user.name=ann", "PUT", secrets, body="new"
    )

    assert (status, headers["Content-Type"], body) == (201, "text/x", "made")
    assert "Set-Cookie" not in headers
    assert headers["Content-Security-Policy"] == "sandbox"
    [(method, path, sent, content)] = site.requests
    assert (method, path, content) == ("PUT", "/ui/a%20b?user.name=ann", b"new")
    assert sent["Cookie"] == "proxy-user=ann"
    assert "secret" not in str(sent)


def test_a_browser_is_sent_to_a_port_that_serves_nothing_else(port, site, base):
    site.add_page("/ui", "front")

    status, headers, _ = web.request(port, base, headers=BROWSER)

    moved = urlsplit(headers["Location"])
    assert (status, moved.hostname, moved.path) == (307, "127.0.0.1", f"{base}/")
    assert moved.port != port
    assert web.request(moved.port, moved.path, headers=BROWSER)[2] == "front"
    for path in ("/cluster", "/conf", f"{CLUSTER}/apps", "/heddle.v1.Applications/List"):
        assert web.request(moved.port, path)[0] == 404


def test_redirects_stay_within_the_application_and_are_not_followed(port, site, base):
    def answer_to(location):
        site.answers["/ui/go"] = (302, {"Location": location}, "")
        status, headers, _ = web.request(port, f"{base}/go")
        return status, headers["Location"]

    with pages.serve() as other:
        for own in ("/ui/jobs/?a=1", "jobs/?a=1", f"http://localhost:{port}{base}/jobs/?a=1"):
            assert answer_to(own) == (302, f"{base}/jobs/?a=1")
        for foreign in (f"http://localhost:{other.port}/", "/elsewhere", "/ui/%2e%2E/x"):
            assert answer_to(foreign) == (200, None)
        assert not other.requests


@pytest.mark.parametrize("key", [WEB_ADDRESS, NODE_WEB_ADDRESS])
def test_it_lends_its_account_to_nobody(cluster, api, port, key):
    daemon = cluster.resourcemanager if key == WEB_ADDRESS else cluster.nodemanagers[0]
    application, _ = pages.register(api, f"http://localhost:{daemon.port(key)}")

    status, _, body = web.request(port, f"/proxy/{application}/conf")

    assert status == 403
    assert "one of the cluster's daemons" in body


@pytest.mark.parametrize("url", ["file:///etc/passwd", "javascript://a/%0Aalert(1)", "http://"])
def test_only_a_web_address_is_served(api, port, url):
    status, _, body = web.request(port, f"/proxy/{pages.register(api, url)[0]}/")

    assert status == 400
    assert "not a web address" in body


def test_a_page_that_is_down_is_named(cluster, api, port):
    address = f"localhost:{cluster.free_port()}"

    status, _, body = web.request(port, f"/proxy/{pages.register(api, address)[0]}/")

    assert status == 502
    assert address in body


def test_one_users_silent_pages_hold_up_nobody_else(cluster, port, site, base):
    site.add_page("/ui", "front")
    grpc_port = cluster.resourcemanager.port(GRPC_ADDRESS)
    with socket.create_server(("127.0.0.1", 0), backlog=64) as silent, Api(grpc_port, "bob") as bob:
        path = "/proxy/" + pages.register(bob, f"localhost:{silent.getsockname()[1]}")[0]
        callers = [socket.create_connection(("127.0.0.1", port)) for _ in range(32)]
        for caller in callers:
            caller.sendall(f"GET {path} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode())
        callees = [silent.accept()[0] for _ in callers]

        assert web.request(port, path)[0] == 503
        assert web.request(port, base)[2] == "front"
        for end in callers + callees:
            end.close()


def test_one_who_may_not_see_the_application_is_refused(port, site, base):
    with stranger.relay(port) as relayed:
        assert web.request(relayed, base)[0] == 403
    assert not site.requests


def test_another_site_cannot_make_a_browser_kill_a_stage(port, site, base):
    site.add_page("/ui/stage/kill/", "killed")
    browser = {"User-Agent": "Mozilla/5.0"}

    assert web.request(port, f"{base}/stage/kill/?id=1", headers=browser)[0] == 403
    assert not site.requests
    own = browser | {"Referer": f"http://127.0.0.1:{port}{base}/stages"}
    assert web.request(port, f"{base}/stage/kill/?id=1", headers=own)[0] == 200


def test_a_tracking_url_leads_somewhere_in_every_state(cluster, api, port):
    application = Rest.of(cluster, "root").submit("sleep 600")
    url = urlsplit(reports.application(cluster, application)["tracking_url"])
    assert (url.port, url.path) == (port, f"/proxy/{application}/")
    assert web.request(port, url.path)[1]["Location"] == f"/cluster/app/{application}"

    assert api.call("Kill", application_id=application).tracking_url.endswith(
        f"/cluster/app/{application}"
    )


def test_an_ended_applications_address_is_called_no_more(api, port, site):
    application, token = pages.register(api, f"localhost:{site.port}")
    api.call("Finish", token=token, final_status="FINAL_SUCCEEDED")

    assert (
        web.request(port, f"/proxy/{application}/")[1]["Location"] == f"/cluster/app/{application}"
    )
    assert not site.requests


def test_a_sites_own_proxy_gets_the_links(start_cluster):
    cluster = start_cluster(nodes=0, settings={"yarn.web-proxy.address": "127.0.0.1"})
    rest = Rest.of(cluster)
    path = f"/proxy/{rest.submit('true')}/"

    assert web.request(rest.port, path)[1]["Location"] == f"http://127.0.0.1:9099{path}"


def test_the_api_takes_json_with_the_same_checks(cluster, port):
    def post(method, body, to=port, **headers):
        status, _, text = web.request(to, f"/heddle.v1.{method}", "POST", headers, body=body)
        return status, json.loads(text)

    assert post("Nodes/ListNodes", "")[1]["nodes"] == list(reports.nodes(cluster).values())
    assert "limit" in str(post("Applications/List", '{"limit": "many"}'))
    assert post("Applications/Watch", "{}")[0] == 404
    assert web.request(port, "/heddle.v1.Admin/Refresh")[0] == 404
    assert post("Admin/Refresh", "{}", Origin="http://localhost:1")[0] == 403
    with stranger.relay(port) as relayed:
        assert post("Admin/Hold", '{"queue": "root"}', relayed)[0] == 403
    refusal = reports.audit(cluster.resourcemanager.process)[-1]
    assert {"http", "Hold", stranger.NAME} <= set(refusal.values())


def test_probes_tell_alive_from_ready(start_cluster):
    def probes(daemon, key):
        return [web.request(daemon.port(key), path)[0] for path in ("/healthz", "/readyz")]

    cluster = start_cluster(HaCluster, nodes=1)
    [node] = cluster.nodemanagers
    managers = sorted(probes(each, WEB_ADDRESS) for each in cluster.resourcemanagers)
    assert managers == [[200, 200], [200, 503]]
    assert probes(node, NODE_WEB_ADDRESS) == [200, 200]

    for manager in cluster.resourcemanagers:
        manager.stop()
    wait_until(lambda: probes(node, NODE_WEB_ADDRESS) == [200, 503], "the node to be unready")
