// A tour of the C interface from C#. With Mono, from the repository's root:
//
//     cargo build --release
//     mcs -out:target/release/Tour.exe examples/csharp/*.cs
//     mono target/release/Tour.exe PROJECT
//
// It adds the label "toured" to one texture, and takes it off again.

using System;
using System.Linq;
using System.Reflection;
using System.Runtime.InteropServices;

[assembly: AssemblyVersion("1.0")]
[assembly: CLSCompliant(false)]

namespace AssetDb
{
    internal static class Tour
    {
        private const uint PatienceMs = 60000;

        private static int Main(string[] arguments)
        {
            try
            {
                using (var project = new Project(arguments.FirstOrDefault() ?? "."))
                {
                    Console.WriteLine($"{project.Sync()} assets");
                    foreach (var texture in project.Search("type:texture", 1))
                    {
                        Describe(project, texture);
                        LabelWhileWatching(project, texture);
                    }
                }

                return 0;
            }
            catch (ExternalException error)
            {
                Console.Error.WriteLine($"error {error.ErrorCode}: {error.Message}");
                return 1;
            }
        }

        private static void Describe(Project project, Asset asset)
        {
            Console.WriteLine($"{asset.Guid} is {asset.Path}: {asset.Status}");
            Console.WriteLine($"  cooked to {project.Read(asset.Guid).Length} bytes");
            foreach (var user in project.AllUsers(asset.Guid))
            {
                Console.WriteLine($"  used by {user.Path}");
            }
        }

        // An editor would instead drain Events(0) once a frame.
        private static void LabelWhileWatching(Project project, Asset asset)
        {
            using (var watcher = project.Watch())
            {
                Console.WriteLine($"event: {watcher.Events(PatienceMs).First(next => next.Kind == "ready").Kind}");
                project.AddLabel(asset.Guid, "toured");
                var change = watcher.Events(PatienceMs).First(next => next.Kind == "modified");
                Console.WriteLine($"event: modified {change.Path}");
                Console.WriteLine($"  labels: {string.Join(", ", project.Find(change.Path).Labels)}");
                project.RemoveLabel(asset.Guid, "toured");
            }
        }
    }
}
