// A binding of all of assetdb.h, to copy into a C# editor with the files beside it. It needs only .NET Standard 2.1
// or Mono. A failed call throws an ExternalException, whose ErrorCode is the assetdb_status.

using System;
using System.Collections.Generic;
using static AssetDb.Interop;
using static AssetDb.NativeMethods;

namespace AssetDb
{
    /// <summary>An open project. Any number of threads may use it at once.</summary>
    internal sealed class Project : IDisposable
    {
        private const uint Recursive = 1;
        private const uint CacheReadOnly = 1;

        private readonly ProjectHandle handle;

        public Project(string dir, string library = null)
        {
            Check(assetdb_open(Utf8(dir), Utf8(library), out handle));
        }

        public Project(string dir, string library, OpenOptions options)
        {
            Check(assetdb_open_with(Utf8(dir), Utf8(library), (uint)options, out handle));
        }

        /// <summary>The release of the library.</summary>
        public static string Version => Text(assetdb_version());

        public void SetJobs(uint jobs) => Check(assetdb_set_jobs(handle, jobs));

        public void SetVariants(params string[] variants) =>
            Lend(variants, (names, count) => assetdb_set_variants(handle, names, count));

        public void SetCache(string address, bool isReadOnly = false) =>
            Check(assetdb_set_cache(handle, Utf8(address), isReadOnly ? CacheReadOnly : 0));

        /// <summary>Imports what changed, and returns the number of assets.</summary>
        public ulong Sync() => Sync(SyncOptions.None).Assets;

        public Report Sync(SyncOptions options)
        {
            Check(assetdb_sync(handle, (uint)options, out var report));
            return TakeReport(report);
        }

        public Report Refresh()
        {
            Check(assetdb_refresh(handle, out var report));
            return TakeReport(report);
        }

        public Report Reimport(params string[] assets)
        {
            var report = IntPtr.Zero;
            Lend(assets, (names, count) => assetdb_reimport(handle, names, count, out report));
            return TakeReport(report);
        }

        public void Cancel() => Check(assetdb_cancel(handle));

        public (ulong Done, ulong Total) Progress()
        {
            Check(assetdb_progress(handle, out var done, out var total));
            return (done, total);
        }

        public IReadOnlyList<Problem> Problems()
        {
            Check(assetdb_problems(handle, out var list));
            return Take(list, assetdb_problem_list_free, fields => fields.Items(item => new Problem(item)));
        }

        public Asset Find(string asset)
        {
            Check(assetdb_find(handle, Utf8(asset), out var found));
            return TakeAsset(found);
        }

        public Asset Ensure(string path)
        {
            Check(assetdb_ensure(handle, Utf8(path), out var found));
            return TakeAsset(found);
        }

        public string InfoJson(string asset)
        {
            Check(assetdb_info_json(handle, Utf8(asset), out var json));
            return Take(json, assetdb_string_free, _ => Text(json));
        }

        public IReadOnlyList<Asset> Search(string query, uint limit, uint offset = 0) =>
            SearchWithWarnings(query, limit, offset).Assets;

        public Matches SearchWithWarnings(string query, uint limit, uint offset = 0)
        {
            Check(assetdb_search(handle, Utf8(query), (UIntPtr)offset, (UIntPtr)limit, out var list));
            return Take(list, assetdb_list_free, fields => new Matches(fields));
        }

        public IReadOnlyList<Asset> Deps(string asset, bool isRecursive = false)
        {
            Check(assetdb_deps(handle, Utf8(asset), isRecursive ? Recursive : 0, out var list));
            return TakeAssets(list);
        }

        public IReadOnlyList<Asset> Users(string asset, bool isRecursive = false)
        {
            Check(assetdb_users(handle, Utf8(asset), isRecursive ? Recursive : 0, out var list));
            return TakeAssets(list);
        }

        public IReadOnlyList<Asset> AllUsers(string asset) => Users(asset, isRecursive: true);

        public Listing ListFolder(string folder, uint limit, uint offset = 0, ListOptions options = ListOptions.None)
        {
            Check(assetdb_list_folder(handle, Utf8(folder), (uint)options, (UIntPtr)offset, (UIntPtr)limit, out var page));
            return Take(page, assetdb_listing_free, fields => new Listing(fields));
        }

        public void AddLabel(string asset, string label) => Check(assetdb_add_label(handle, Utf8(asset), Utf8(label)));

        public void RemoveLabel(string asset, string label) =>
            Check(assetdb_remove_label(handle, Utf8(asset), Utf8(label)));

        public IReadOnlyList<Setting> Settings(string asset, string variant = null)
        {
            Check(assetdb_settings(handle, Utf8(asset), Utf8(variant), out var list));
            return Take(list, assetdb_setting_list_free, fields => fields.Items(item => new Setting(item)));
        }

        /// <summary>A value of null takes the setting out of the sidecar.</summary>
        public void SetSetting(string asset, string name, string value, string variant = null) =>
            Check(assetdb_set_setting(handle, Utf8(asset), Utf8(variant), Utf8(name), Utf8(value)));

        public Asset Create(string path, byte[] data)
        {
            Check(assetdb_create(handle, Utf8(path), data, (UIntPtr)data.Length, out var created));
            return TakeAsset(created);
        }

        public Edit Move(string[] assets, string to, EditOptions options = EditOptions.None)
        {
            var edit = IntPtr.Zero;
            Lend(assets, (names, count) => assetdb_move(handle, names, count, Utf8(to), (uint)options, out edit));
            return TakeEdit(edit);
        }

        public Edit Copy(string[] assets, string to, EditOptions options = EditOptions.None)
        {
            var edit = IntPtr.Zero;
            Lend(assets, (names, count) => assetdb_copy(handle, names, count, Utf8(to), (uint)options, out edit));
            return TakeEdit(edit);
        }

        public Edit Remove(string[] assets, EditOptions options = EditOptions.None)
        {
            var edit = IntPtr.Zero;
            Lend(assets, (names, count) => assetdb_remove(handle, names, count, (uint)options, out edit));
            return TakeEdit(edit);
        }

        public Edit Replace(string from, string to, EditOptions options = EditOptions.None)
        {
            Check(assetdb_replace(handle, Utf8(from), Utf8(to), (uint)options, out var edit));
            return TakeEdit(edit);
        }

        /// <summary>Any operation of the HTTP API, with no server.</summary>
        public Response Request(string method, string path, string json = null)
        {
            Check(assetdb_request(handle, Utf8(method), Utf8(path), Utf8(json), out var response));
            return Take(response, assetdb_response_free, fields => new Response(fields));
        }

        /// <summary>The cooked bytes of the default variant.</summary>
        public byte[] Read(string asset) => Payload(asset, null).Data;

        public Payload Payload(string asset, string variant)
        {
            Check(assetdb_read(handle, Utf8(asset), Utf8(variant), out var payload));
            return Take(payload, assetdb_payload_free, fields => new Payload(fields));
        }

        /// <summary>A PNG, or null if the asset has no image.</summary>
        public Payload Thumbnail(string asset)
        {
            Check(assetdb_thumbnail(handle, Utf8(asset), out var png));
            return Take(png, assetdb_payload_free, fields => new Payload(fields));
        }

        public Watcher Watch(WatchOptions options = WatchOptions.None, uint pollMs = 0)
        {
            Check(assetdb_watch(handle, (uint)options, pollMs, out var watcher));
            return new Watcher(watcher);
        }

        public void Dispose() => handle.Dispose();

        private static Report TakeReport(IntPtr report) =>
            Take(report, assetdb_report_free, fields => new Report(fields));

        private static Asset TakeAsset(IntPtr asset) => Take(asset, assetdb_asset_free, fields => new Asset(fields));

        private static Asset[] TakeAssets(IntPtr list) =>
            Take(list, assetdb_list_free, fields => fields.Items(item => new Asset(item)));

        private static Edit TakeEdit(IntPtr edit) => Take(edit, assetdb_edit_free, fields => new Edit(fields));
    }

    /// <summary>Keeps a project in sync until it is disposed.</summary>
    internal sealed class Watcher : IDisposable
    {
        private readonly WatcherHandle handle;

        public Watcher(WatcherHandle handle)
        {
            this.handle = handle;
        }

        /// <summary>Whether the first full sync ends within this time. It takes no event.</summary>
        public bool WaitUntilReady(uint timeoutMs)
        {
            Check(assetdb_wait_until_ready(handle, timeoutMs, out var isReady));
            return isReady != 0;
        }

        /// <summary>The events that come, until none does for this long. With 0 it never blocks.</summary>
        public IEnumerable<Event> Events(uint timeoutMs)
        {
            for (var next = Next(timeoutMs); next != null; next = Next(timeoutMs))
            {
                yield return next;
            }
        }

        public void Dispose() => handle.Dispose();

        private Event Next(uint timeoutMs)
        {
            Check(assetdb_next_event(handle, timeoutMs, out var next));
            return Take(next, assetdb_event_free, fields => new Event(fields));
        }
    }

    /// <summary>The folder that `assetdb pack` wrote, with any patches over it.</summary>
    internal sealed class Pack : IDisposable
    {
        private readonly PackHandle handle;

        public Pack(string dir)
        {
            Check(assetdb_pack_open(Utf8(dir), out handle));
        }

        /// <summary>No other call on this pack may overlap with it.</summary>
        public void Mount(string dir) => Check(assetdb_pack_mount(handle, Utf8(dir)));

        public Entry Find(string asset)
        {
            Check(assetdb_pack_find(handle, Utf8(asset), out var entry));
            return Take(entry, assetdb_entry_free, fields => new Entry(fields));
        }

        public IReadOnlyList<Entry> Entries()
        {
            Check(assetdb_pack_entries(handle, out var list));
            return Take(list, assetdb_entry_list_free, fields => fields.Items(item => new Entry(item)));
        }

        public Payload Read(string asset, string variant = null)
        {
            Check(assetdb_pack_read(handle, Utf8(asset), Utf8(variant), out var payload));
            return Take(payload, assetdb_payload_free, fields => new Payload(fields));
        }

        public void Dispose() => handle.Dispose();
    }
}
