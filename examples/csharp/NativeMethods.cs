// The part of assetdb.h that the binding uses. A struct may leave out fields at its end.

using System;
using System.Runtime.InteropServices;
using System.Text;
using Microsoft.Win32.SafeHandles;

namespace AssetDb
{
    internal static class NativeMethods
    {
        private const string Library = "assetdb";

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern IntPtr assetdb_last_error();

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int assetdb_open(byte[] dir, byte[] library, out ProjectHandle project);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern void assetdb_close(IntPtr project);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int assetdb_sync(ProjectHandle project, uint flags, out IntPtr report);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern void assetdb_report_free(IntPtr report);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int assetdb_find(ProjectHandle project, byte[] asset, out IntPtr found);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern void assetdb_asset_free(IntPtr asset);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int assetdb_users(ProjectHandle project, byte[] asset, uint flags, out IntPtr list);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int assetdb_search(
            ProjectHandle project, byte[] query, UIntPtr offset, UIntPtr limit, out IntPtr list);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern void assetdb_list_free(IntPtr list);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int assetdb_add_label(ProjectHandle project, byte[] asset, byte[] label);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int assetdb_remove_label(ProjectHandle project, byte[] asset, byte[] label);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int assetdb_read(ProjectHandle project, byte[] asset, byte[] variant, out IntPtr payload);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern void assetdb_payload_free(IntPtr payload);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int assetdb_watch(ProjectHandle project, uint flags, uint pollMs, out WatcherHandle watcher);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern int assetdb_next_event(WatcherHandle watcher, uint timeoutMs, out IntPtr next);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern void assetdb_event_free(IntPtr next);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern void assetdb_watcher_close(IntPtr watcher);

        public static void Check(int status)
        {
            if (status != 0)
            {
                throw new ExternalException(Text(assetdb_last_error()), status);
            }
        }

        public static byte[] Utf8(string text) => Encoding.UTF8.GetBytes(text + "\0");

        public static string Text(IntPtr text) => text == IntPtr.Zero ? null : Marshal.PtrToStringUTF8(text);

        /// <summary>Copies what is wanted out of a result, and frees it.</summary>
        public static T Take<T>(IntPtr result, Action<IntPtr> free, Func<IntPtr, T> copy)
        {
            try
            {
                return copy(result);
            }
            finally
            {
                free(result);
            }
        }

        /// <summary>Copies an array of pointers.</summary>
        public static T[] Items<T>(Slice slice, Converter<IntPtr, T> copy)
        {
            var pointers = new IntPtr[slice.Count.ToUInt64()];
            Marshal.Copy(slice.Start, pointers, 0, pointers.Length);
            return Array.ConvertAll(pointers, copy);
        }

        /// <summary>A pointer field and the count that follows it.</summary>
        [StructLayout(LayoutKind.Sequential)]
        public struct Slice
        {
            public IntPtr Start;
            public UIntPtr Count;
        }

        /// <summary>assetdb_asset</summary>
        [StructLayout(LayoutKind.Sequential)]
        public struct Asset
        {
            public IntPtr Guid;
            public IntPtr Path;
            public IntPtr Type;
            public IntPtr Handler;
            public IntPtr Hash;
            public IntPtr Status;
            public Slice Labels;
        }

        /// <summary>assetdb_event</summary>
        [StructLayout(LayoutKind.Sequential)]
        public struct Event
        {
            public IntPtr Kind;
            public IntPtr Guid;
            public IntPtr Path;
        }

        /// <summary>assetdb_payload</summary>
        [StructLayout(LayoutKind.Sequential)]
        public struct Payload
        {
            public IntPtr Type;
            public Slice Data;
        }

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
    }
}
