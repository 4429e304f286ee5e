// Arguments into C, and results out of it.

using System;
using System.Linq;
using System.Runtime.InteropServices;
using System.Text;

namespace AssetDb
{
    internal static class Interop
    {
        /// <summary>The key in an exception's Data of what assetdb_last_error_json says.</summary>
        public const string ErrorJson = "json";

        public static void Check(int status)
        {
            if (status != 0)
            {
                var error = new ExternalException(Text(NativeMethods.assetdb_last_error()), status);
                error.Data[ErrorJson] = Text(NativeMethods.assetdb_last_error_json());
                throw error;
            }
        }

        public static byte[] Utf8(string text) => text == null ? null : Encoding.UTF8.GetBytes(text + "\0");

        public static string Text(IntPtr text) => text == IntPtr.Zero ? null : Marshal.PtrToStringUTF8(text);

        /// <summary>Lends an array of strings, with its length, to one call.</summary>
        public static void Lend(string[] texts, Func<IntPtr[], UIntPtr, int> call)
        {
            var pins = Array.ConvertAll(texts, text => GCHandle.Alloc(Utf8(text), GCHandleType.Pinned));
            try
            {
                Check(call(pins.Select(pin => pin.AddrOfPinnedObject()).ToArray(), (UIntPtr)pins.Length));
            }
            finally
            {
                Array.ForEach(pins, pin => pin.Free());
            }
        }

        /// <summary>Copies a result and frees it. NULL gives null.</summary>
        public static T Take<T>(IntPtr result, Action<IntPtr> free, Func<Fields, T> copy)
            where T : class
        {
            try
            {
                return result == IntPtr.Zero ? null : copy(new Fields(result));
            }
            finally
            {
                free(result);
            }
        }
    }

    /// <summary>Reads the fields of a C struct in their order. Later releases add fields only at the end.</summary>
    internal sealed class Fields
    {
        private readonly IntPtr start;
        private int offset;

        public Fields(IntPtr start)
        {
            this.start = start;
        }

        public uint UInt32() => (uint)Marshal.ReadInt32(start, Next(sizeof(uint)));

        public ulong UInt64() => (ulong)Marshal.ReadInt64(start, Next(sizeof(ulong)));

        public double Double() => BitConverter.Int64BitsToDouble((long)UInt64());

        public string Text() => Interop.Text(Pointer());

        /// <summary>A pointer to strings, and the count that follows it.</summary>
        public string[] Texts() => Array.ConvertAll(Pointers(), Interop.Text);

        /// <summary>A pointer to pointers to structs, and the count that follows it.</summary>
        public T[] Items<T>(Func<Fields, T> copy) => Array.ConvertAll(Pointers(), item => copy(new Fields(item)));

        /// <summary>A pointer to bytes, and the size that follows it.</summary>
        public byte[] Bytes()
        {
            var data = Pointer();
            var bytes = new byte[Pointer().ToInt64()];
            Marshal.Copy(data, bytes, 0, bytes.Length);
            return bytes;
        }

        private IntPtr Pointer() => Marshal.ReadIntPtr(start, Next(IntPtr.Size));

        private IntPtr[] Pointers()
        {
            var first = Pointer();
            var pointers = new IntPtr[Pointer().ToInt64()];
            Marshal.Copy(first, pointers, 0, pointers.Length);
            return pointers;
        }

        // Each field is aligned to its own size, as on every 64-bit system.
        private int Next(int size)
        {
            var at = (offset + size - 1) / size * size;
            offset = at + size;
            return at;
        }
    }
}
