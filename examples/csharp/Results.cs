// The flags of assetdb.h, and copies of its structs. The header says what each field means.

using System;
using System.Collections.Generic;

namespace AssetDb
{
    [Flags]
    internal enum OpenOptions
    {
        None = 0,
        Write = 1,
    }

    [Flags]
    internal enum SyncOptions
    {
        None = 0,
        NoImport = 1,
        Rehash = 2,
    }

    [Flags]
    internal enum WatchOptions
    {
        None = 0,
        NoImport = 1,
        NoSidecars = 4,
    }

    [Flags]
    internal enum ListOptions
    {
        None = 0,
        Recursive = 1,
        ByName = 2,
        ByType = 4,
        BySize = 8,
    }

    [Flags]
    internal enum EditOptions
    {
        None = 0,
        DryRun = 1,
        Force = 2,
        Diff = 4,
    }

    internal sealed class Problem
    {
        public Problem(Fields fields)
        {
            Code = fields.Text();
            Severity = fields.Text();
            Path = fields.Text();
            Message = fields.Text();
            Line = fields.UInt32();
            Target = fields.Text();
        }

        public string Code { get; }
        public string Severity { get; }
        public string Path { get; }
        public string Message { get; }
        public uint Line { get; }
        public string Target { get; }
    }

    internal sealed class Report
    {
        public Report(Fields fields)
        {
            Assets = fields.UInt64();
            Added = fields.UInt64();
            Modified = fields.UInt64();
            Moved = fields.UInt64();
            Removed = fields.UInt64();
            Imported = fields.UInt64();
            FromCache = fields.UInt64();
            Failed = fields.UInt64();
            Problems = fields.Items(item => new Problem(item));
        }

        public ulong Assets { get; }
        public ulong Added { get; }
        public ulong Modified { get; }
        public ulong Moved { get; }
        public ulong Removed { get; }
        public ulong Imported { get; }
        public ulong FromCache { get; }
        public ulong Failed { get; }
        public IReadOnlyList<Problem> Problems { get; }
    }

    internal sealed class Asset
    {
        public Asset(Fields fields)
        {
            Guid = fields.Text();
            Path = fields.Text();
            Type = fields.Text();
            Handler = fields.Text();
            Hash = fields.Text();
            Status = fields.Text();
            Labels = fields.Texts();
            Size = fields.UInt64();
            GuidIsStable = fields.UInt32() != 0;
        }

        public string Guid { get; }
        public string Path { get; }
        public string Type { get; }
        public string Handler { get; }
        public string Hash { get; }
        public string Status { get; }
        public IReadOnlyList<string> Labels { get; }
        public ulong Size { get; }
        public bool GuidIsStable { get; }
    }

    internal sealed class Matches
    {
        public Matches(Fields fields)
        {
            Assets = fields.Items(item => new Asset(item));
            Warnings = fields.Texts();
        }

        public IReadOnlyList<Asset> Assets { get; }
        public IReadOnlyList<string> Warnings { get; }
    }

    internal sealed class Folder
    {
        public Folder(Fields fields)
        {
            Path = fields.Text();
            Assets = fields.UInt64();
            Size = fields.UInt64();
            HasFolders = fields.UInt32() != 0;
        }

        public string Path { get; }
        public ulong Assets { get; }
        public ulong Size { get; }
        public bool HasFolders { get; }
    }

    internal sealed class Listing
    {
        public Listing(Fields fields)
        {
            Folders = fields.Items(item => new Folder(item));
            Assets = fields.Items(item => new Asset(item));
            Total = fields.UInt64();
            Seq = fields.UInt64();
        }

        public IReadOnlyList<Folder> Folders { get; }
        public IReadOnlyList<Asset> Assets { get; }
        public ulong Total { get; }
        public ulong Seq { get; }
    }

    internal sealed class Setting
    {
        public Setting(Fields fields)
        {
            Name = fields.Text();
            Kind = fields.Text();
            Help = fields.Text();
            Value = fields.Text();
            Source = fields.Text();
            DefaultValue = fields.Text();
            Choices = fields.Texts();
            Min = fields.Double();
            Max = fields.Double();
        }

        public string Name { get; }
        public string Kind { get; }
        public string Help { get; }
        public string Value { get; }
        public string Source { get; }
        public string DefaultValue { get; }
        public IReadOnlyList<string> Choices { get; }
        public double Min { get; }
        public double Max { get; }
    }

    internal sealed class Step
    {
        public Step(Fields fields)
        {
            Kind = fields.Text();
            Path = fields.Text();
            Detail = fields.Text();
        }

        public string Kind { get; }
        public string Path { get; }
        public string Detail { get; }
    }

    internal sealed class Edit
    {
        public Edit(Fields fields)
        {
            Steps = fields.Items(item => new Step(item));
            Assets = fields.Items(item => new Asset(item));
            Problems = fields.Items(item => new Problem(item));
            Diff = fields.Text();
        }

        public IReadOnlyList<Step> Steps { get; }
        public IReadOnlyList<Asset> Assets { get; }
        public IReadOnlyList<Problem> Problems { get; }
        public string Diff { get; }
    }

    internal sealed class Response
    {
        public Response(Fields fields)
        {
            Type = fields.Text();
            Body = fields.Bytes();
            Total = fields.UInt64();
        }

        public string Type { get; }
        public byte[] Body { get; }
        public ulong Total { get; }
    }

    internal sealed class Event
    {
        public Event(Fields fields)
        {
            Kind = fields.Text();
            Guid = fields.Text();
            Path = fields.Text();
            OldPath = fields.Text();
            Message = fields.Text();
            Dependents = fields.Texts();
            Seq = fields.UInt64();
            Variant = fields.Text();
        }

        public string Kind { get; }
        public string Guid { get; }
        public string Path { get; }
        public string OldPath { get; }
        public string Message { get; }
        public IReadOnlyList<string> Dependents { get; }
        public ulong Seq { get; }
        public string Variant { get; }
    }

    internal sealed class Payload
    {
        public Payload(Fields fields)
        {
            Type = fields.Text();
            Data = fields.Bytes();
        }

        public string Type { get; }
        public byte[] Data { get; }
    }

    internal sealed class Entry
    {
        public Entry(Fields fields)
        {
            Guid = fields.Text();
            Path = fields.Text();
            Type = fields.Text();
            Labels = fields.Texts();
            Dependencies = fields.Texts();
            Variants = fields.Texts();
        }

        public string Guid { get; }
        public string Path { get; }
        public string Type { get; }
        public IReadOnlyList<string> Labels { get; }
        public IReadOnlyList<string> Dependencies { get; }
        public IReadOnlyList<string> Variants { get; }
    }
}
