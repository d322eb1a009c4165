"""Command lines to run in a Workspace. Each finds its cluster through HADOOP_CONF_DIR."""

from collections.abc import Mapping
from pathlib import Path

from harness import tools
from harness.jars import stock_jar

Argument = str | int | Path
Command = list[Argument]

_YARN_CLASSES = {
    "application": "ApplicationCLI",
    "applicationattempt": "ApplicationCLI",
    "cluster": "ClusterCLI",
    "container": "ApplicationCLI",
    "logs": "LogsCLI",
    "node": "NodeCLI",
    "queue": "QueueCLI",
    "rmadmin": "RMAdminCLI",
    "top": "TopCLI",
}


def heddle(*arguments: Argument) -> Command:
    return [tools.HEDDLE, *arguments]


def heddle_shell(script: str, *options: Argument) -> Command:
    """Runs `script` in containers, with `heddle run` and its `options`."""
    return heddle("run", *options, "--", "sh", "-c", script)


def java(main_class: str, *arguments: Argument, jar: Path | None = None) -> Command:
    """Runs a class with the site's files and Hadoop's jars, as Hadoop's own scripts do."""
    jars = tools.hadoop_class_path("$HADOOP_COMMON_HOME")
    script = f'exec "$JAVA_HOME/bin/java" -cp "$HADOOP_CONF_DIR:{jars}${{0:+:$0}}" "$@"'
    opens = "--add-opens=java.base/java.lang=ALL-UNNAMED"
    return ["sh", "-c", script, jar or "", opens, main_class, *arguments]


def stock(name: str, *arguments: Argument) -> Command:
    """Runs a class from tests/stock, named without its `heddle.` prefix."""
    return java(f"heddle.{name}", *arguments, jar=stock_jar())


def yarn(command: str, *arguments: Argument) -> Command:
    """Runs the class behind `yarn COMMAND`. Maven Central has the classes but not the script."""
    name = _YARN_CLASSES[command]
    # One class serves three commands, and learns which from its first argument.
    selector = [command] if name == "ApplicationCLI" else []
    return java(f"org.apache.hadoop.yarn.client.cli.{name}", *selector, *arguments)


def mapreduce(jar: Path, program: str, *arguments: Argument) -> Command:
    """Does what `hadoop jar` does."""
    # There is no history server. A site file cannot say so, as Hadoop ignores an empty value there.
    no_history = "-Dmapreduce.jobhistory.address="
    return java("org.apache.hadoop.util.RunJar", jar, program, no_history, *arguments)


def mapreduce_example(program: str, *arguments: Argument) -> Command:
    return mapreduce(tools.examples_jar(), program, *arguments)


def spark_submit(*arguments: Argument, settings: Mapping[str, str] | None = None) -> Command:
    options = [f"--conf={key}={value}" for key, value in (settings or {}).items()]
    return [tools.spark_home() / "bin/spark-submit", "--master", "yarn", *options, *arguments]
