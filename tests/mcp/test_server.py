"""Drives `assetdb mcp` with the protocol's official client. ASSETDB names the program."""

import json
import os
import tempfile
import unittest
from pathlib import Path
from typing import Any

from mcp import Client, MCPError, StdioServerParameters
from mcp.types import TextContent

WALL = "Assets/wall.txt"
LEVEL = "Assets/level.scene"
EDITS = {"mv", "cp", "rm", "replace", "dupes_merge", "label", "set", "fix", "sync"}


async def call(client: Client, tool: str, *, fails: bool = False, **arguments: object) -> dict[str, Any]:
    result = await client.call_tool(tool, arguments)
    text = result.content[0]
    assert isinstance(text, TextContent)
    assert result.is_error == fails, text.text
    answer: dict[str, Any] = json.loads(text.text)
    assert answer == result.structured_content
    return answer


def paths(items: list[dict[str, Any]]) -> list[str]:
    return [item["path"] for item in items]


class ServerTest(unittest.IsolatedAsyncioTestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.root = Path(folder.name).resolve()
        self.write("Assets.toml", f'roots = ["{LEVEL}"]\n')
        self.write(WALL, "bricks")
        self.write(LEVEL, "name: one\nsign: wall.txt\n")

    def write(self, path: str, text: str) -> None:
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_text(text)

    def sources(self) -> dict[Path, bytes]:
        return {file: file.read_bytes() for file in (self.root / "Assets").rglob("*") if file.is_file()}

    def connect(self, *flags: str, mode: str = "auto") -> Client:
        server = StdioServerParameters(command=os.environ["ASSETDB"], args=["-C", str(self.root), "mcp", *flags])
        return Client(server, mode=mode, read_timeout_seconds=120)

    async def test_without_write_no_edit_is_offered_and_nothing_is_written(self) -> None:
        before = self.sources()
        for mode in ["auto", "legacy"]:
            async with self.connect(mode=mode) as client:
                tools = (await client.list_tools()).tools
                self.assertFalse(EDITS & {tool.name for tool in tools})
                for tool in tools:
                    self.assertTrue(tool.description and tool.annotations and tool.annotations.read_only_hint)
                    needed = tool.input_schema.get("required", [])
                    if tool.name != "impact":
                        await call(client, tool.name, fails=False, **dict.fromkeys(needed, WALL))
                with self.assertRaisesRegex(MCPError, "--write"):
                    await client.call_tool("rm", {"asset": WALL, "force": True})
        self.assertEqual(self.sources(), before)

    async def test_each_answer_is_of_the_files_as_they_are(self) -> None:
        async with self.connect() as client:
            users = await call(client, "users", asset=str(self.root / WALL), where=True)
            self.assertEqual([site["line"] for site in users["assets"][0]["sites"]], [2])
            self.assertEqual(paths((await call(client, "why", asset=WALL))["chain"]), [LEVEL, WALL])

            self.write(LEVEL, "name: one\n")

            self.assertEqual((await call(client, "users", asset=WALL))["assets"], [])
            self.assertEqual(paths((await call(client, "unused"))["unused"]), [WALL])

    async def test_an_answer_that_could_mislead_says_so(self) -> None:
        self.write("Assets/tool.lua", "return 1\n")
        async with self.connect("--write") as client:
            unreached = await call(client, "why", asset="Assets/tool.lua")
            self.assertEqual(unreached["chain"], [])
            self.assertIn("set apart", unreached["reason"])

            self.assertEqual(paths((await call(client, "guid", asset=WALL))["warnings"]), [WALL])
            await call(client, "sync")
            self.assertNotIn("warnings", await call(client, "guid", asset=WALL))

    async def test_a_long_answer_is_short_and_its_pages_add_up(self) -> None:
        spare = [f"Assets/Spare/{number:03}.txt" for number in range(120)]
        for path in spare:
            self.write(path, "the same")
        async with self.connect() as client:
            for tool, listed, arguments in [("unused", "unused", {}), ("search", "assets", {"query": "spare"})]:
                page = await call(client, tool, fails=False, **arguments)
                self.assertEqual((len(page[listed]), page["counts"][listed]), (25, 120))
                self.assertLess(len(json.dumps(page)), 4000)
                found = paths(page[listed])
                while "next_offset" in page:
                    page = await call(client, tool, fails=False, offset=page["next_offset"], limit=50, **arguments)
                    found += paths(page[listed])
                self.assertEqual(found, spare)

            brief = (await call(client, "dupes"))["groups"][0]
            self.assertEqual((len(brief["assets"]), brief["assets_count"]), (5, 120))
            self.assertEqual(paths((await call(client, "dupes", detail=True))["groups"][0]["assets"]), spare)
            other = await call(client, "unused", list="roots")
            self.assertEqual((other["roots"], len(other["unused"])), ([LEVEL], 5))

    async def test_a_mistake_is_explained_to_the_agent(self) -> None:
        async with self.connect() as client:
            unknown = await call(client, "info", fails=True, asset="Assets/wal.txt")
            self.assertEqual((unknown["error"]["code"], unknown["error"]["suggestions"]), ("not-found", [WALL]))
            misspelt = await call(client, "deps", fails=True, asset=WALL, recursve=True)
            self.assertIn("recursive", misspelt["error"]["message"])
            self.assertIn("set_apart", (await call(client, "unused", fails=True, list="apart"))["error"]["message"])
            slip = await call(client, "search", query="tpye:scene")
            self.assertEqual((slip["assets"], slip["warnings"][0]["suggestion"]), ([], "type:scene"))

    async def test_what_ships_and_a_broken_policy_are_reported(self) -> None:
        self.write("Assets.toml", f'roots = ["{LEVEL}"]\n[[policies]]\nname = "No walls"\nforbid = "uses:{WALL}"\n')
        async with self.connect() as client:
            shipped = await call(client, "size")
            self.assertEqual(([root["name"] for root in shipped["roots"]], shipped["assets"]), ([LEVEL], 2))
            self.assertEqual((await call(client, "size", asset=LEVEL))["total"], shipped["total"])
            self.assertEqual(paths((await call(client, "check", code="policy"))["problems"]), [LEVEL])

    async def test_a_merge_deletes_the_copy_that_is_not_used(self) -> None:
        self.write("Assets/copy.txt", "bricks")
        async with self.connect("--write") as client:
            copies = (await call(client, "dupes"))["groups"][0]["assets"]
            self.assertEqual([copy["usage"] for copy in copies], ["unused", "used"])
            self.assertIn("Assets/copy.txt", paths((await call(client, "dupes_merge", dry_run=True))["steps"]))
            self.assertTrue((self.root / "Assets/copy.txt").exists())

            await call(client, "dupes_merge")

            self.assertEqual(paths((await call(client, "search", query="ext:txt"))["assets"]), [WALL])

    async def test_a_preview_changes_nothing_and_the_edit_keeps_references(self) -> None:
        async with self.connect("--write") as client:
            self.assertLessEqual(EDITS, {tool.name for tool in (await client.list_tools()).tools})
            await call(client, "sync")
            before = self.sources()
            guid = (await call(client, "guid", asset=WALL))["assets"][0]["guid"]

            preview = await call(client, "mv", asset=WALL, to="Assets/Signs/", dry_run=True, diff=True)
            self.assertIn("+sign: Signs/wall.txt", preview["diff"])
            await call(client, "mv", fails=True, asset=WALL, to="Assets/Signs/", diff=True)
            refusal = await call(client, "rm", fails=True, asset=WALL)
            self.assertEqual(
                refusal["error"]["blockers"], [{"kind": "in-use", "asset": WALL, "file": LEVEL, "line": 2}]
            )
            self.assertEqual(self.sources(), before)

            await call(client, "mv", asset=WALL, to="Assets/Signs/")
            self.assertEqual(paths((await call(client, "path", asset=guid))["assets"]), ["Assets/Signs/wall.txt"])
            await call(client, "cp", asset=guid, to="Assets/door.txt")
            await call(client, "label", asset=["Assets/door.txt"], add="new")
            await call(client, "replace", asset=guid, to="Assets/door.txt")
            await call(client, "rm", asset=guid)
            self.assertEqual((await call(client, "deps", asset=LEVEL))["assets"][0]["labels"], ["new"])
            self.assertEqual((await call(client, "check"))["problems"], [])

    async def test_settings_are_set_and_a_lost_sidecar_is_fixed(self) -> None:
        self.write("Assets/fog.wgsl", "")
        async with self.connect("--write") as client:
            await call(client, "set", asset="Assets/fog.wgsl", settings={"defines": ["DENSE"]})
            self.assertEqual((await call(client, "info", asset="Assets/fog.wgsl"))["settings"]["defines"], ["DENSE"])

            (self.root / "Assets/fog.wgsl.gmeta").unlink()

            self.assertEqual(paths((await call(client, "fix"))["steps"]), ["Assets/fog.wgsl.gmeta"])

    async def test_write_lets_edits_change_a_godot_project(self) -> None:
        (self.root / "Assets.toml").unlink()
        self.write("project.godot", "config_version=5\n")
        self.write("a.tres", '[gd_resource type="Resource" format=3]\n')
        async with self.connect("--write") as client:
            await call(client, "mv", asset="res://a.tres", to="b.tres")
        self.assertTrue((self.root / "b.tres").exists())


if __name__ == "__main__":
    unittest.main()
