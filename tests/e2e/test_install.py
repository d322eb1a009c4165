"""`cmake --install`. scripts/check-packages goes on from here, to the .deb and to systemd."""

import re
import shutil
import subprocess

import pytest

from harness import tools
from harness.config_folder import ConfigFolder

pytestmark = pytest.mark.heddle_only


def run(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    """A build folder that has the binary under test, though nothing was compiled in it."""
    folder = tmp_path_factory.mktemp("build")
    run("cmake", "-S", tools.REPOSITORY, "-B", folder, "-G", "Ninja")
    shutil.copy(tools.HEDDLE, folder / "heddle")
    return folder


def test_the_installed_files_work_from_their_prefix(build, tmp_path):
    run("cmake", "--install", build, "--prefix", tmp_path)

    files = {str(path) for path in tmp_path.rglob("*") if path.is_file()}
    assert files == set((build / "install_manifest.txt").read_text().splitlines())
    assert run(tmp_path / "bin/heddle", "--version") == run(tools.HEDDLE, "--version")
    report = ConfigFolder(tmp_path / "etc/heddle").check()
    assert report["errors"] + report["warnings"] == []
    share = tmp_path / "share"
    assert ".TH " in (share / "man/man1/heddle.1").read_text()
    completion = share / "bash-completion/completions/heddle"
    assert run("bash", "-c", f"source {completion} && complete -p heddle").endswith(" heddle\n")
    run("protoc", f"-I{share}/heddle", "-o", build / "api.pb", "proto/heddle/api.proto")
    for daemon in ("resourcemanager", "nodemanager"):
        unit = (tmp_path / f"lib/systemd/system/heddle-{daemon}.service").read_text()
        assert f"{tmp_path}/bin/heddle {daemon}" in unit
        assert f"HADOOP_CONF_DIR={tmp_path}/etc/heddle\n" in unit
        assert set(re.findall(r"^Exec\w+=(\S+)", unit, re.MULTILINE)) <= files


def test_another_install_keeps_the_sites_configuration(build, tmp_path):
    run("cmake", "--install", build, "--prefix", tmp_path)
    conf = tmp_path / "etc/heddle"
    (conf / "yarn-site.xml").write_text("<configuration/>")
    (conf / "capacity-scheduler.xml").unlink()

    run("cmake", "--install", build, "--prefix", tmp_path)

    assert (conf / "yarn-site.xml").read_text() == "<configuration/>"
    assert not (conf / "capacity-scheduler.xml").exists()
