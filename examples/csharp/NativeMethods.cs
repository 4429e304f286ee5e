// The functions of assetdb.h, in its order, and the handles that close themselves.

using System;
using System.Runtime.InteropServices;
using Microsoft.Win32.SafeHandles;

namespace AssetDb
{
    internal static class NativeMethods
    {
        private const string Library = "assetdb";

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern IntPtr assetdb_version();

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern IntPtr assetdb_last_error();

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern IntPtr assetdb_last_error_json();

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int assetdb_open(byte[] dir, byte[] library, out ProjectHandle project);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int assetdb_open_with(byte[] dir, byte[] library, uint flags, out ProjectHandle project);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern void assetdb_close(IntPtr project);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int assetdb_problems(ProjectHandle project, out IntPtr list);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern void assetdb_problem_list_free(IntPtr list);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int assetdb_sync(ProjectHandle project, uint flags, out IntPtr report);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int assetdb_refresh(ProjectHandle project, out IntPtr report);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int assetdb_reimport(
            ProjectHandle project, IntPtr[] assets, UIntPtr count, out IntPtr report);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern void assetdb_report_free(IntPtr report);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int assetdb_set_jobs(ProjectHandle project, uint jobs);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int assetdb_set_variants(ProjectHandle project, IntPtr[] variants, UIntPtr count);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int assetdb_set_cache(ProjectHandle project, byte[] url, uint flags);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int assetdb_cancel(ProjectHandle project);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int assetdb_progress(ProjectHandle project, out ulong done, out ulong total);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int assetdb_find(ProjectHandle project, byte[] asset, out IntPtr found);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int assetdb_ensure(ProjectHandle project, byte[] path, out IntPtr found);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern void assetdb_asset_free(IntPtr asset);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int assetdb_deps(ProjectHandle project, byte[] asset, uint flags, out IntPtr list);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int assetdb_users(ProjectHandle project, byte[] asset, uint flags, out IntPtr list);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int assetdb_search(
            ProjectHandle project, byte[] query, UIntPtr offset, UIntPtr limit, out IntPtr list);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern void assetdb_list_free(IntPtr list);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int assetdb_info_json(ProjectHandle project, byte[] asset, out IntPtr json);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern void assetdb_string_free(IntPtr text);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int assetdb_add_label(ProjectHandle project, byte[] asset, byte[] label);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int assetdb_remove_label(ProjectHandle project, byte[] asset, byte[] label);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int assetdb_list_folder(
            ProjectHandle project, byte[] folder, uint flags, UIntPtr offset, UIntPtr limit, out IntPtr listing);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern void assetdb_listing_free(IntPtr listing);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int assetdb_settings(ProjectHandle project, byte[] asset, byte[] variant, out IntPtr list);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern void assetdb_setting_list_free(IntPtr list);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int assetdb_set_setting(
            ProjectHandle project, byte[] asset, byte[] variant, byte[] name, byte[] value);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int assetdb_create(
            ProjectHandle project, byte[] path, byte[] data, UIntPtr size, out IntPtr asset);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int assetdb_move(
            ProjectHandle project, IntPtr[] assets, UIntPtr count, byte[] to, uint flags, out IntPtr edit);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int assetdb_copy(
            ProjectHandle project, IntPtr[] assets, UIntPtr count, byte[] to, uint flags, out IntPtr edit);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int assetdb_remove(
            ProjectHandle project, IntPtr[] assets, UIntPtr count, uint flags, out IntPtr edit);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int assetdb_replace(
            ProjectHandle project, byte[] from, byte[] to, uint flags, out IntPtr edit);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern void assetdb_edit_free(IntPtr edit);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int assetdb_request(
            ProjectHandle project, byte[] method, byte[] path, byte[] body, out IntPtr response);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern void assetdb_response_free(IntPtr response);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int assetdb_watch(
            ProjectHandle project, uint flags, uint pollMs, out WatcherHandle watcher);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int assetdb_wait_until_ready(WatcherHandle watcher, uint timeoutMs, out uint isReady);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int assetdb_next_event(WatcherHandle watcher, uint timeoutMs, out IntPtr next);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern void assetdb_event_free(IntPtr next);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern void assetdb_watcher_close(IntPtr watcher);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int assetdb_read(ProjectHandle project, byte[] asset, byte[] variant, out IntPtr payload);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int assetdb_thumbnail(ProjectHandle project, byte[] asset, out IntPtr payload);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern void assetdb_payload_free(IntPtr payload);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int assetdb_pack_open(byte[] dir, out PackHandle pack);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int assetdb_pack_mount(PackHandle pack, byte[] dir);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int assetdb_pack_find(PackHandle pack, byte[] asset, out IntPtr entry);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern void assetdb_entry_free(IntPtr entry);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int assetdb_pack_entries(PackHandle pack, out IntPtr list);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern void assetdb_entry_list_free(IntPtr list);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int assetdb_pack_read(PackHandle pack, byte[] asset, byte[] variant, out IntPtr payload);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern void assetdb_pack_close(IntPtr pack);

        public sealed class ProjectHandle : SafeHandleZeroOrMinusOneIsInvalid
        {
            public ProjectHandle()
                : base(ownsHandle: true)
            {
            }

            protected override bool ReleaseHandle()
            {
                assetdb_close(handle);
                return true;
            }
        }

        public sealed class WatcherHandle : SafeHandleZeroOrMinusOneIsInvalid
        {
            public WatcherHandle()
                : base(ownsHandle: true)
            {
            }

            protected override bool ReleaseHandle()
            {
                assetdb_watcher_close(handle);
                return true;
            }
        }

        public sealed class PackHandle : SafeHandleZeroOrMinusOneIsInvalid
        {
            public PackHandle()
                : base(ownsHandle: true)
            {
            }

            protected override bool ReleaseHandle()
            {
                assetdb_pack_close(handle);
                return true;
            }
        }
    }
}
