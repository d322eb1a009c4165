"""Files as people save them read as clean ones do, and hostile XML is refused quickly."""

import codecs
import re
import time

import pytest

from harness.config_folder import FAIR, SCHEDULER, ConfigFolder, site

pytestmark = pytest.mark.heddle_only

DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'
CAPACITY = "yarn.scheduler.capacity.root"

SAMPLES = {
    "yarn-site.xml": site(
        {
            "yarn.scheduler.minimum-allocation-mb": 512,
            "yarn.nodemanager.local-dirs": "/disk/é,/disk/two",
            "yarn.resourcemanager.hostname": "localhost",
        }
    ),
    "capacity-scheduler.xml": site(
        {
            f"{CAPACITY}.queues": "café,night",
            f"{CAPACITY}.café.capacity": 70,
            f"{CAPACITY}.night.capacity": 30,
            f"{CAPACITY}.night.maximum-capacity": 50,
            f"{CAPACITY}.night.state": "STOPPED",
        }
    ),
    "fair-scheduler.xml": """<allocations>
<queue name="café">
<weight>3</weight>
<schedulingPolicy>fifo</schedulingPolicy>
</queue>
<queue name="night">
<maxResources>4096 mb, 2 vcores</maxResources>
<maxRunningApps>5</maxRunningApps>
</queue>
</allocations>
""",
}


def declared(text, encoding):
    return text.replace("UTF-8", encoding).encode(encoding)


def repeat_first_setting(text):
    """Puts a wrong value before the right one."""
    first = re.search(r"<property>.*|<weight>.*", text)
    return text.replace(first[0], re.sub(r">[^<]+</(value|weight)", r">1</\1", first[0]) + first[0])


def add_foreign_elements(text):
    foreign = '<x:note xmlns:x="urn:x">a <b>b</b></x:note><!-- c --><?editor d?>\n# text\n'
    return re.sub(r"(?=</(property|queue|configuration|allocations)>)", foreign, text)


def pad_values(text):
    text = re.sub(r"(<\w+>)([^<\n]+)(?=</)", r"\1\n\t \2 \n ", text)
    return re.sub(r'name="(\w+)"', r'name = " \1 " ', text).replace(",", " ,\n ")


SAVED = {
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "Latin-1": lambda text: declared(text, "ISO-8859-1"),
    "Windows-1252": lambda text: declared(text, "windows-1252"),
    "GBK": lambda text: declared(text, "GBK"),
    "UTF-16": lambda text: declared(text, "UTF-16"),
    "UTF-16, big-endian": lambda text: (
        codecs.BOM_UTF16_BE + text.replace("UTF-8", "UTF-16").encode("utf-16-be")
    ),
    "UTF-16 that still declares UTF-8": lambda text: text.encode("utf-16"),
    "no declaration": lambda text: text.removeprefix(DECLARATION).encode(),
    "blank lines first": lambda text: f"\n \r\n\t{text}".encode(),
    "blank lines after a mark": lambda text: f"\n\n{text}".encode("utf-8-sig"),
    "blank lines before Latin-1": lambda text: declared(f"\n{text}", "ISO-8859-1"),
    "blank lines before UTF-16": lambda text: declared(f"\r\n{text}", "UTF-16"),
    "one line": lambda text: text.replace("\n", "").encode(),
    "stray spaces and breaks": lambda text: pad_values(text).encode(),
    "CDATA": lambda text: re.sub(r">([^<\n]+)</", r"><![CDATA[\1]]></", text).encode(),
    "foreign elements": lambda text: add_foreign_elements(text).encode(),
    "a repeated key": lambda text: repeat_first_setting(text).encode(),
}


@pytest.fixture
def conf(tmp_path):
    return ConfigFolder(tmp_path)


def save(conf, name, content):
    if name == "fair-scheduler.xml":
        conf.write("yarn-site.xml", site({SCHEDULER: FAIR}))
    return conf.write(name, content)


def result(conf):
    """All that Heddle makes of a folder, apart from line numbers, warnings and spaces."""
    report = conf.check()
    values = {row["key"]: re.sub(r"\s", "", row["value"]) for row in conf.values()}
    return report["errors"], report["queues"], report["unused_keys"], values


@pytest.mark.parametrize("way", SAVED)
@pytest.mark.parametrize("name", SAMPLES)
def test_a_file_reads_the_same_however_it_is_saved(conf, name, way):
    text = DECLARATION + SAMPLES[name]
    save(conf, name, text)
    assert conf.check()["warnings"] == []
    clean = result(conf)
    assert "é" in str(clean)

    save(conf, name, SAVED[way](text))

    assert result(conf) == clean


def test_an_undeclared_encoding_is_refused_with_its_line(conf):
    path = conf.write("yarn-site.xml", SAMPLES["yarn-site.xml"].encode("latin-1"))

    [error] = conf.check()["errors"]

    assert error.startswith(f"{path}:3: ")
    assert "encoding" in error


def test_a_no_break_space_is_pointed_out(conf):
    text = SAMPLES["fair-scheduler.xml"].replace("4096 mb", "4096\N{NO-BREAK SPACE}mb")
    save(conf, "fair-scheduler.xml", text)

    [error] = conf.check()["errors"]

    assert "no-break space" in error


LAUGHS = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
HOSTILE = {
    "external entity": ('<!ENTITY e SYSTEM "secret">', "&e;", "external entity"),
    "external parameter entity": ('<!ENTITY % e SYSTEM "secret"> %e;', "", "external entity"),
    "nested entities": (f'<!ENTITY e0 "ha">{LAUGHS}', "&e12;", "expand too far"),
    "one entity, many times": (f'<!ENTITY e "{"a" * 50_000}">', "&e;" * 50_000, "expand too far"),
    "entity loop": ('<!ENTITY e "&f;"><!ENTITY f "&e;">', "&e;", "loop"),
    "deep nesting": ("", "<a>" * 100_000, "depth"),
}


def quick_errors(conf):
    """Those that name a line."""
    start = time.monotonic()
    errors = conf.check()["errors"]
    assert time.monotonic() - start < 5
    return [error for error in errors if re.match(r"[^:]+:\d+: ", error)]


@pytest.mark.parametrize("trick", HOSTILE)
@pytest.mark.parametrize("name", SAMPLES)
def test_hostile_xml_is_refused(conf, name, trick):
    entities, body, complaint = HOSTILE[trick]
    conf.write("secret", "the secret")
    sample = SAMPLES[name].replace("</", f"{body}</", 1)
    path = save(conf, name, f"<!DOCTYPE any [{entities}]>\n{sample}")

    [error] = quick_errors(conf)

    assert error.startswith(f"{path}:")
    assert complaint in error
    assert "the secret" not in str(conf.values())


def includes(*names):
    body = "".join(f'<xi:include href="{name}"/>\n' for name in names)
    return f'<configuration xmlns:xi="http://www.w3.org/2001/XInclude">\n{body}</configuration>'


@pytest.mark.parametrize("name", ["yarn-site.xml", "capacity-scheduler.xml"])
def test_an_include_loop_is_refused(conf, name):
    path = conf.write(name, includes("other.xml"))
    other = conf.write("other.xml", includes(name, name))

    assert quick_errors(conf) == [f"{other}:{line}: {path} includes itself" for line in (2, 3)]


def test_includes_that_multiply_are_refused(conf):
    conf.write("yarn-site.xml", includes("0.xml"))
    for level in range(40):
        conf.write(f"{level}.xml", includes(*[f"{level + 1}.xml"] * 2))
    conf.write("40.xml", includes())

    [error] = quick_errors(conf)

    assert "more than 1000 includes" in error
