#!/usr/bin/env python3
"""Cooks a project into its team cache on a Dask cluster, one task for each shard.

Every worker needs `assetdb` on its PATH, the keys of the cache in its environment, and the same
checkout at the path given by --project: a shared mount, which may be read-only, or its own clone.
"""

from __future__ import annotations

import argparse
import json
import subprocess
import sys
import tempfile
from typing import Any

from distributed import Client, LocalCluster, as_completed


def cook(project: str, cache: str, shard: str, variants: list[str]) -> dict[str, Any]:
    """Runs on a worker. Raises if the shard could not run, so that Dask tries it again."""
    with tempfile.TemporaryDirectory() as library:
        command = ["assetdb", "-C", project, "--library", library, "--json"]
        command += ["sync", "--cache", cache, "--shard", shard]
        command += [f"--variant={name}" for name in variants]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode not in (0, 1):
        raise RuntimeError(f"shard {shard}: {done.stderr}")
    return {**json.loads(done.stdout), "shard": shard, "messages": done.stderr}


def connect(scheduler: str | None) -> Client:
    """The cluster at `scheduler`, or else two workers on this machine."""
    if scheduler:
        return Client(scheduler)
    # Each shard already uses every core, so a worker takes one task at a time.
    return Client(LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"))


def main() -> int:
    """Submits the shards and reports on each. Gives 1 if any asset has an error."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--project", required=True, help="the project's path on the workers")
    parser.add_argument("--cache", required=True, help="the team cache's URL")
    parser.add_argument("--shards", type=int, default=4, help="how many tasks to make")
    parser.add_argument("--variant", action="append", default=[], help="cook this variant too")
    parser.add_argument("--scheduler", help="its address, such as tcp://farm:8786")
    arguments = parser.parse_args()

    errors: set[str] = set()
    with connect(arguments.scheduler) as client:
        shards = [f"{share}/{arguments.shards}" for share in range(1, arguments.shards + 1)]
        tasks = [
            client.submit(cook, arguments.project, arguments.cache, shard, arguments.variant, retries=2, pure=False)
            for shard in shards
        ]
        for _, report in as_completed(tasks, with_results=True):
            print("shard {shard}: {imported} cooked, {from_cache} already cached, {failed} failed".format(**report))
            print(report["messages"], end="", file=sys.stderr)
            errors |= {"{path}: {message}".format(**p) for p in report["problems"] if p["severity"] == "error"}
    for error in sorted(errors):
        print(f"error: {error}", file=sys.stderr)
    return 1 if errors else 0


if __name__ == "__main__":
    sys.exit(main())
