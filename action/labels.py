"""Finds the labels of the pull request that a job is about."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from http.client import HTTPException
from typing import Any
from urllib.request import Request, urlopen


class UnknownLabels(Exception):
    """The message says why."""


def labels_of(event: dict[str, Any], environ: Mapping[str, str]) -> list[str]:
    if "merge_group" in event:
        request = _queued_request(event["merge_group"], environ)
    else:
        request = event.get("pull_request", {})
    return [each["name"].lower() for each in request.get("labels", [])]


def _queued_request(group: dict[str, Any], environ: Mapping[str, str]) -> dict[str, Any]:
    """The event has no labels. Its branch names the one pull request that it adds to its base."""
    number = re.search(r"/pr-(\d+)-\w+$", group.get("head_ref", ""))
    api, repository = environ.get("GITHUB_API_URL"), environ.get("GITHUB_REPOSITORY")
    if not (number and api and repository):
        raise UnknownLabels("the event does not say which pull request it is about")
    request = Request(f"{api}/repos/{repository}/pulls/{number[1]}")
    if token := environ.get("INPUT_TOKEN"):
        request.add_unredirected_header("Authorization", f"Bearer {token}")
    try:
        with urlopen(request, timeout=20) as response:
            return dict(json.load(response))
    except (OSError, ValueError, HTTPException) as error:
        advice = "Give the job the permission `pull-requests: read`"
        raise UnknownLabels(f"GitHub's API did not give them ({error}). {advice}") from None
