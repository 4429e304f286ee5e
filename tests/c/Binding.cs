// Calls all of the C# binding on a copy of the sample project, and checks the last field of each struct.
//
//     Binding.exe PROJECT

using System;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Text;

[assembly: AssemblyVersion("1.0")]
[assembly: CLSCompliant(false)]

namespace AssetDb
{
    internal static class Binding
    {
        private const string Heart = "Assets/UI/heart.png";
        private const string Water = "Assets/Textures/water.png";
        private const uint PatienceMs = 60000;

        private static void Main(string[] arguments)
        {
            var root = arguments[0];
            using (var project = new Project(root))
            {
                Syncs(project, Path.Combine(root, "cache"));
                Queries(project);
                Settings(project);
                Edits(project);
                Failures(project, root);
                Packs(project, root);
            }

            EditsGodot(Path.Combine(root, "godot"));
        }

        private static void Expect(bool holds, [CallerLineNumber] int line = 0)
        {
            if (!holds)
            {
                throw new InvalidOperationException($"line {line} does not hold");
            }
        }

        private static void Syncs(Project project, string cache)
        {
            Directory.CreateDirectory(cache);
            project.SetJobs(1);
            project.SetVariants("mobile");
            project.SetCache("file://" + cache);
            project.Cancel();
            Expect(Project.Version.Length > 0 && project.Sync() == project.Refresh().Assets);
            Expect(Directory.EnumerateFileSystemEntries(cache).Any());
            Expect(project.Reimport(Heart).Imported == 2 && project.Progress().Total == 0);
        }

        private static void Queries(Project project)
        {
            var heart = project.Search("heart", 1).Single();
            Expect(heart.GuidIsStable && heart.Labels.Single() == "ui" && project.Find(heart.Guid).Path == Heart);
            Expect(project.SearchWithWarnings("lable:ui", 1).Warnings.Single().Contains("label:ui"));
            Expect(project.Request("GET", "/size").Total > 0);
            Expect(project.InfoJson(Heart).Contains("\"width\""));
            Expect(project.Deps("Assets/Materials/lake.material").Any(asset => asset.Path == Water));
            Expect(project.AllUsers(Water).Count > project.Users(Water).Count);

            var listing = project.ListFolder("Assets", 2, 0, ListOptions.Recursive | ListOptions.BySize);
            Expect(listing.Assets[0].Size >= listing.Assets[1].Size && listing.Total > 2 && listing.Seq > 0);
            Expect(listing.Folders[0].Path == "Assets/Audio" && project.ListFolder("", 0).Folders[0].HasFolders);
            Expect(project.Thumbnail(Heart).Data[1] == 'P' && project.Thumbnail("Assets/Shaders/terrain.wgsl") == null);
            Expect(project.Payload(Heart, "mobile").Type == "ktx2" && project.Read(Heart).Length > 0);
        }

        private static void Settings(Project project)
        {
            project.SetSetting(Heart, "maxSize", "16", "mobile");
            var size = project.Settings(Heart, "mobile").Single(setting => setting.Name == "maxSize");
            Expect(size.Value == "16" && size.DefaultValue == "2048" && size.Max >= 2048);
            project.SetSetting(Heart, "maxSize", null, "mobile");

            project.AddLabel(Heart, "größe");
            Expect(project.Request("GET", "/search?q=label:größe type:texture").Total == 1);
            project.RemoveLabel(Heart, "größe");
        }

        private static void Edits(Project project)
        {
            var note = project.Create("Assets/Notes/to do.txt", Encoding.UTF8.GetBytes("paint"));
            Expect(project.Move(new[] { note.Guid }, "Assets/Notes/done.txt").Steps[0].Detail == note.Path);
            var copy = project.Copy(new[] { Water }, "Assets/Notes/").Assets.Single();
            Expect(project.Replace(Water, copy.Guid, EditOptions.DryRun | EditOptions.Diff).Diff.Contains(copy.Guid));
            Expect(project.Remove(new[] { note.Guid, copy.Guid }).Steps.Count == 2);
        }

        private static void Failures(Project project, string root)
        {
            try
            {
                project.Remove(new[] { Water });
                Expect(false);
            }
            catch (ExternalException refusal)
            {
                Expect(((string)refusal.Data[Interop.ErrorJson]).Contains("\"kind\":\"in-use\""));
            }

            project.SetVariants();
            using (var watcher = project.Watch())
            {
                Expect(watcher.WaitUntilReady(PatienceMs));
                File.WriteAllText(Path.Combine(root, "Assets/broken.png"), "no image");
                var broken = project.Ensure("Assets/broken.png");
                var failure = watcher.Events(PatienceMs).First(next => next.Kind == "failed");
                Expect(failure.Guid == broken.Guid && failure.Seq > 0 && failure.Variant == null);
                Expect(project.Problems().Single().Message == failure.Message);
            }
        }

        private static void EditsGodot(string root)
        {
            Directory.CreateDirectory(root);
            File.WriteAllText(Path.Combine(root, "project.godot"), "config_version=5\n");
            File.WriteAllText(Path.Combine(root, "a.tres"), "[gd_resource type=\"Resource\" format=3]\n");
            using (var project = new Project(root, null, OpenOptions.Write))
            {
                project.Move(new[] { "a.tres" }, "b.tres");
                Expect(File.Exists(Path.Combine(root, "b.tres")));
            }
        }

        private static void Packs(Project project, string root)
        {
            project.Request("POST", "/pack", "{\"output\": \"water\", \"roots\": [\"" + Water + "\"]}");
            project.Request("POST", "/pack", "{\"output\": \"ui\", \"roots\": [\"Assets/UI\"]}");
            using (var pack = new Pack(Path.Combine(root, "water")))
            {
                pack.Mount(Path.Combine(root, "ui"));
                Expect(pack.Entries().Select(entry => entry.Path).SequenceEqual(new[] { Water, Heart }));
                Expect(pack.Read(Heart, pack.Find(Heart).Variants.Single()).Type == "ktx2");
            }
        }
    }
}
