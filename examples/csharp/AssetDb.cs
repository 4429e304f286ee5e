// A small binding of assetdb.h, to copy into a C# editor. It needs only .NET Standard 2.1 or Mono.
// A failed call throws an ExternalException, whose ErrorCode is the assetdb_status.

using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;

namespace AssetDb
{
    /// <summary>A copy of an assetdb_asset.</summary>
    internal sealed class Asset
    {
        public Asset(IntPtr pointer)
        {
            var native = Marshal.PtrToStructure<NativeMethods.Asset>(pointer);
            Guid = NativeMethods.Text(native.Guid);
            Path = NativeMethods.Text(native.Path);
            Status = NativeMethods.Text(native.Status);
            Labels = NativeMethods.Items(native.Labels, NativeMethods.Text);
        }

        public string Guid { get; }

        public string Path { get; }

        public string Status { get; }

        public IReadOnlyList<string> Labels { get; }
    }

    /// <summary>An open project. Any number of threads may use it at once.</summary>
    internal sealed class Project : IDisposable
    {
        private const uint Recursive = 1;

        private readonly NativeMethods.ProjectHandle handle;

        public Project(string dir)
        {
            NativeMethods.Check(NativeMethods.assetdb_open(NativeMethods.Utf8(dir), null, out handle));
        }

        /// <summary>Imports what changed, and returns the number of assets.</summary>
        public ulong Sync()
        {
            NativeMethods.Check(NativeMethods.assetdb_sync(handle, 0, out var report));
            return NativeMethods.Take(report, NativeMethods.assetdb_report_free, first => (ulong)Marshal.ReadInt64(first));
        }

        public Asset Find(string asset)
        {
            NativeMethods.Check(NativeMethods.assetdb_find(handle, NativeMethods.Utf8(asset), out var found));
            return NativeMethods.Take(found, NativeMethods.assetdb_asset_free, pointer => new Asset(pointer));
        }

        public IReadOnlyList<Asset> Search(string query, uint limit)
        {
            NativeMethods.Check(NativeMethods.assetdb_search(handle, NativeMethods.Utf8(query), UIntPtr.Zero, (UIntPtr)limit, out var list));
            return Assets(list);
        }

        public IReadOnlyList<Asset> AllUsers(string asset)
        {
            NativeMethods.Check(NativeMethods.assetdb_users(handle, NativeMethods.Utf8(asset), Recursive, out var list));
            return Assets(list);
        }

        public void AddLabel(string asset, string label) =>
            NativeMethods.Check(NativeMethods.assetdb_add_label(handle, NativeMethods.Utf8(asset), NativeMethods.Utf8(label)));

        public void RemoveLabel(string asset, string label) =>
            NativeMethods.Check(NativeMethods.assetdb_remove_label(handle, NativeMethods.Utf8(asset), NativeMethods.Utf8(label)));

        /// <summary>The cooked payload of the default variant.</summary>
        public byte[] Read(string asset)
        {
            NativeMethods.Check(NativeMethods.assetdb_read(handle, NativeMethods.Utf8(asset), null, out var payload));
            return NativeMethods.Take(payload, NativeMethods.assetdb_payload_free, pointer =>
            {
                var data = Marshal.PtrToStructure<NativeMethods.Payload>(pointer).Data;
                var bytes = new byte[data.Count.ToUInt64()];
                Marshal.Copy(data.Start, bytes, 0, bytes.Length);
                return bytes;
            });
        }

        public Watcher Watch()
        {
            NativeMethods.Check(NativeMethods.assetdb_watch(handle, 0, 0, out var watcher));
            return new Watcher(watcher);
        }

        public void Dispose() => handle.Dispose();

        private static IReadOnlyList<Asset> Assets(IntPtr list) =>
            NativeMethods.Take(list, NativeMethods.assetdb_list_free, pointer =>
                NativeMethods.Items(Marshal.PtrToStructure<NativeMethods.Slice>(pointer), item => new Asset(item)));
    }

    /// <summary>Keeps a project in sync until it is disposed.</summary>
    internal sealed class Watcher : IDisposable
    {
        private readonly NativeMethods.WatcherHandle handle;

        public Watcher(NativeMethods.WatcherHandle handle)
        {
            this.handle = handle;
        }

        /// <summary>The events that come, until none does for this long. With 0 it never blocks.</summary>
        public IEnumerable<(string Kind, string Path)> Events(uint timeoutMs)
        {
            while (true)
            {
                IntPtr next;
                NativeMethods.Check(NativeMethods.assetdb_next_event(handle, timeoutMs, out next));
                if (next == IntPtr.Zero)
                {
                    yield break;
                }

                yield return NativeMethods.Take(next, NativeMethods.assetdb_event_free, pointer =>
                {
                    var native = Marshal.PtrToStructure<NativeMethods.Event>(pointer);
                    return (NativeMethods.Text(native.Kind), NativeMethods.Text(native.Path));
                });
            }
        }

        public void Dispose() => handle.Dispose();
    }
}
