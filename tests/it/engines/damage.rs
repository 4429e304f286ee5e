//! Files that are cut off, binary or huge.

use std::collections::HashSet;

use super::fixtures::{binary_resource, compressed, import, meta, pointer, scene, using, yaml};
use crate::support::TestProject;

/// The paths that have a problem. None may come from a handler's panic.
fn troubled(project: &TestProject) -> HashSet<String> {
    let problems = project.fresh().problems().unwrap();
    assert!(!problems.iter().any(|problem| problem.message.contains("panic")), "{problems:#?}");
    problems
        .into_iter()
        .filter(|problem| ["unreadable", "unsupported"].contains(&problem.code.as_str()))
        .map(|problem| problem.path)
        .collect()
}

#[test]
fn a_scene_or_resource_cut_off_at_any_byte_gives_a_problem() {
    let (unity, godot) = (TestProject::unity(), TestProject::godot());
    let plain = binary_resource(&["res://a.gd"]);
    let packed = compressed(&plain, 2);
    let files = [
        (&unity, "unity", using(&["Assets/a.png"]).into_bytes()),
        (&godot, "tscn", scene(&[r#"path="res://a.gd""#]).into_bytes()),
        (&godot, "scn", packed[..packed.len() - 4].to_vec()),
        (&godot, "res", plain),
    ];
    for (project, extension, bytes) in files {
        // Text that is cut between two lines is a whole file, as far as anyone can tell.
        let ends_a_line =
            |length| bytes[..length].rsplit(|&byte| byte == b'\n').next().unwrap().trim_ascii().is_empty();
        let is_evident = |&length: &usize| length == 0 || ["scn", "res"].contains(&extension) || !ends_a_line(length);
        let cuts: Vec<_> = (0..bytes.len())
            .filter(is_evident)
            .map(|length| (format!("Assets/{length}.{extension}"), length))
            .collect();
        for (path, length) in &cuts {
            project.write(path, &bytes[..*length]);
        }

        let troubled = troubled(project);

        let unnoticed: Vec<_> = cuts.iter().filter(|(path, _)| !troubled.contains(path)).collect();
        assert!(unnoticed.is_empty(), "{unnoticed:?}");
    }
}

#[test]
fn noise_under_any_extension_never_panics() {
    let mut random = fastrand::Rng::with_seed(4);
    let plain = binary_resource(&["res://a.gd"]);
    let seeds = [
        using(&["é"]),
        meta("é", "labels:\n- é\n"),
        scene(&["path=\"é.gd\""]),
        import("uid://b", "a={\"é\": \"res://é\"}"),
    ];
    let seeds: Vec<_> = seeds.map(String::into_bytes).into_iter().chain([compressed(&plain, 2), plain]).collect();
    let extensions =
        "unity asset txt.meta asmdef uxml uss shader shadergraph cs tscn res gd cfg png.import gd.uid json";
    for project in [TestProject::unity(), TestProject::godot()] {
        for (number, extension) in extensions.split(' ').cycle().take(480).enumerate() {
            let mut bytes = random.choice(&seeds).unwrap().clone();
            for _ in 0..random.usize(1..8) {
                let at = random.usize(..bytes.len());
                bytes[at] = *random.choice(b"\0\xff\xc3\"'\\{}%\n:/").unwrap();
            }
            project.write(&format!("Assets/{number}.{extension}"), bytes);
        }
        project.write("Assets/zeros.unity", [0; 4096]).write("Assets/zeros.tscn", [0; 4096]);

        assert!(troubled(&project).iter().any(|path| path.starts_with("Assets/zeros.")));
        assert!(!project.db().unused(&[]).unwrap().incomplete.is_empty());
    }
}

#[test]
fn a_merge_conflict_in_a_scene_is_an_error_and_both_sides_count() {
    let project = TestProject::unity();
    let [ours, theirs] = ["Assets/a.txt", "Assets/b.txt"].map(|path| pointer(4900000, path));
    let fields = format!("<<<<<<< HEAD\n  text: {ours}\n=======\n  text: {theirs}\n>>>>>>> art");
    project.leaves(&["Assets/a.txt", "Assets/b.txt"]).asset("Assets/main.unity", yaml(&fields));

    assert_eq!(project.needs("Assets/main.unity"), ["Assets/a.txt", "Assets/b.txt"]);
    assert_eq!(project.findings(), ["unreadable Assets/main.unity"]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_scene_of_200_megabytes_is_scanned_in_bounded_memory() {
    use std::io::{BufRead, BufReader, Write};

    let project = TestProject::unity();
    project.leaves(&["Assets/tree.txt", "Assets/last.txt"]).asset("Assets/huge.unity", yaml(""));
    let object = format!(
        "  m_Mesh: {}\n  _typelessdata: {}\n",
        pointer(4300000, "Assets/tree.txt"),
        "0123456789abcdef".repeat(256)
    );
    let mut file = std::fs::File::options().append(true).open(project.path("Assets/huge.unity")).unwrap();
    let objects = 200_000_000 / object.len() + 1;
    (0..objects).for_each(|_| file.write_all(object.as_bytes()).unwrap());
    writeln!(file, "  m_Last: {}", pointer(4900000, "Assets/last.txt")).unwrap();

    // `watch` stays alive after its first pass, so its peak can be read.
    let mut child = project.command(&["watch", "--json"]).stdout(std::process::Stdio::piped()).spawn().unwrap();
    let mut events = BufReader::new(child.stdout.take().unwrap()).lines();
    let is_ready = events.any(|line| line.unwrap().contains("\"ready\""));
    let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
    child.kill().and_then(|()| child.wait()).unwrap();

    let peak =
        status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.trim().strip_suffix(" kB")?.parse::<u64>().ok());
    assert!(is_ready && peak.unwrap() < 100_000, "the peak was {peak:?} kB");
    let edges = project.db().edges_of("Assets/huge.unity", assetdb::Direction::Deps).unwrap();
    let found: Vec<_> = edges.iter().map(|edge| (edge.to.as_str(), edge.line.unwrap() as usize)).collect();
    assert_eq!(found, [("Assets/last.txt", 6 + 2 * objects), ("Assets/tree.txt", 6)]);
}
