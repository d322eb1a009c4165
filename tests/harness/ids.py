"""Derives one of YARN's ids from another."""

import re


def _parts(container_id: str) -> tuple[str, int]:
    match = re.fullmatch(r"container_(?:e\d+_)?(\d+_\d+)_(\d+)_\d+", container_id)
    if not match:
        raise ValueError(f"not a container id: {container_id}")
    return match[1], int(match[2])


def application_of(container_id: str) -> str:
    return f"application_{_parts(container_id)[0]}"


def attempt_number_of(container_id: str) -> int:
    return _parts(container_id)[1]


def attempt_of(container_id: str) -> str:
    application, attempt = _parts(container_id)
    return f"appattempt_{application}_{attempt:06}"


def master_of(container_id: str) -> str:
    """The AM's container, which is the first of its attempt."""
    return container_id.rpartition("_")[0] + "_000001"
