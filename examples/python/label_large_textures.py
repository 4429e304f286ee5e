"""Labels a project's large textures, through the HTTP API of a running `assetdb serve`.

    python3 label_large_textures.py MyGame/Library/service.json --width 2048 [--follow]

It prints each texture with the assets that use it. With --follow it then prints every change
to the project as it happens. It needs only the standard library.
"""

import argparse
import json
import re
import sys
from collections.abc import Iterator
from http.client import HTTPResponse
from pathlib import Path
from typing import Any, TypedDict
from urllib.error import HTTPError, URLError
from urllib.parse import quote, urlencode
from urllib.request import ProxyHandler, Request, build_opener


class Asset(TypedDict):
    """The fields of an asset that this script reads."""

    guid: str
    path: str


class Event(TypedDict):
    """One change to the catalog."""

    seq: int
    kind: str
    path: str | None


class Client:
    """A connection to the service that wrote `service_file`."""

    def __init__(self, service_file: Path) -> None:
        access = json.loads(service_file.read_text(encoding="utf-8"))
        self._url: str = access["url"]
        self._headers = {"Authorization": f"Bearer {access['token']}", "Content-Type": "application/json"}
        # The token must not travel through a proxy that the environment names.
        self._opener = build_opener(ProxyHandler({}))

    def last_seq(self) -> int:
        """The number of the latest event."""
        with self._open("/api/v1/project") as response:
            return int(json.load(response)["seq"])

    def search(self, query: str) -> Iterator[Asset]:
        """What `assetdb search` would find."""
        return self._all(f"/api/v1/search?{urlencode({'q': query})}")

    def users(self, asset: Asset) -> Iterator[Asset]:
        """The assets that refer to this one."""
        return self._all(f"/api/v1/assets/{quote(asset['guid'], safe='')}/users")

    def add_label(self, asset: Asset, label: str) -> None:
        """Writes a label into the asset's sidecar."""
        self._open(f"/api/v1/assets/{quote(asset['guid'], safe='')}/labels", {"add": [label]}).close()

    def events(self, since: int) -> Iterator[Event]:
        """Every event after `since`, until the service stops."""
        with self._open(f"/api/v1/events?since={since}") as stream:
            for line in stream:
                if line.startswith(b"data:"):
                    yield json.loads(line.removeprefix(b"data:"))

    def _all(self, path: str | None) -> Iterator[Any]:
        """The items of a paged list, following each `Link` header to the next page."""
        while path:
            with self._open(path) as response:
                link = re.match(r"<(.*)>", response.headers.get("Link", ""))
                items = json.load(response)
            yield from items
            path = link[1] if link else None

    def _open(self, path: str, body: object = None) -> HTTPResponse:
        data = None if body is None else json.dumps(body).encode()
        response: HTTPResponse = self._opener.open(Request(self._url + path, data, self._headers))
        return response


def label_textures(client: Client, width: int, label: str) -> None:
    """Labels each texture at least `width` pixels wide, and says what uses it."""
    for texture in list(client.search(f"type:texture width>={width}")):
        client.add_label(texture, label)
        print(texture["path"])
        for user in client.users(texture):
            print(f"  used by {user['path']}")


def main() -> None:
    """Runs the script."""
    parser = argparse.ArgumentParser(description="Label a project's large textures.")
    parser.add_argument("service_file", type=Path, help="service.json, in the project's library folder")
    parser.add_argument("--width", type=int, default=2048, help="the least width that counts as large")
    parser.add_argument("--label", default="large")
    parser.add_argument("--follow", action="store_true", help="then print changes as they happen")
    arguments = parser.parse_args()

    try:
        client = Client(arguments.service_file)
        start = client.last_seq()
        label_textures(client, arguments.width, arguments.label)
        for event in client.events(start) if arguments.follow else ():
            print(event["seq"], event["kind"], event["path"] or "", flush=True)
    except HTTPError as refusal:
        sys.exit(f"error: {json.load(refusal)['error']['message']}")
    except (FileNotFoundError, URLError) as error:
        sys.exit(f"error: {error}\n  Is `assetdb serve` running in that project?")


if __name__ == "__main__":
    main()
