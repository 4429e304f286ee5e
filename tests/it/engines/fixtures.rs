//! Small Unity and Godot projects, written as their editors write them.

use std::io::Write;

use assetdb::{AssetDb, Hash};

use crate::support::TestProject;

/// The Unity GUID of whatever was first made at `path`. Like most of Unity's, it is not version 4.
pub fn guid(path: &str) -> String {
    Hash::of(path.as_bytes()).to_string()[..32].to_owned()
}

pub fn pointer(file_id: i64, path: &str) -> String {
    format!("{{fileID: {file_id}, guid: {}, type: 3}}", guid(path))
}

/// A serialized file whose `fields` start on line 5.
pub fn yaml(fields: &str) -> String {
    format!("%YAML 1.1\n%TAG !u! tag:unity3d.com,2011:\n--- !u!114 &11400000\nMonoBehaviour:\n{fields}\n")
}

/// A serialized file with a pointer to each of `paths`, one a line from line 5.
pub fn using(paths: &[&str]) -> String {
    yaml(&paths.iter().map(|path| format!("  - {}", pointer(11400000, path))).collect::<Vec<_>>().join("\n"))
}

pub fn meta(path: &str, importer: &str) -> String {
    format!("fileFormatVersion: 2\nguid: {}\n{importer}", guid(path))
}

/// A binary Godot resource with the id `uid://b`, which needs each of `paths`.
pub fn binary_resource(paths: &[&str]) -> Vec<u8> {
    let text = |text: &str| [&(text.len() as u32 + 1).to_le_bytes(), text.as_bytes(), &[0]].concat();
    let numbers = |numbers: &[u32]| numbers.iter().flat_map(|number| number.to_le_bytes()).collect::<Vec<_>>();
    let mut bytes = [b"RSRC".to_vec(), numbers(&[0, 0, 4, 3, 6]), text("Theme"), numbers(&[0, 0, 3, 1, 0])].concat();
    bytes.extend(numbers(&[0; 12]));
    bytes.extend(numbers(&[paths.len() as u32]));
    for path in paths {
        bytes.extend([text("Texture2D"), text(path), vec![0xff; 8]].concat());
    }
    [bytes, numbers(&[0]), b"RSRC".to_vec()].concat()
}

/// The same resource in Godot's compressed container, in blocks small enough to need several.
pub fn compressed(resource: &[u8], mode: u32) -> Vec<u8> {
    const BLOCK: usize = 50;
    let content = &resource[4..];
    let pack = |block: &[u8]| match mode {
        2 => zstd::bulk::compress(block, 3).unwrap(),
        _ => {
            let mut encoder = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::default());
            encoder.write_all(block).unwrap();
            encoder.finish().unwrap()
        }
    };
    let mut blocks: Vec<_> = content.chunks(BLOCK).map(pack).collect();
    blocks.extend(content.len().is_multiple_of(BLOCK).then(|| pack(&[])));
    let sizes = blocks.iter().map(|block| block.len() as u32);
    let table = [mode, BLOCK as u32, content.len() as u32].into_iter().chain(sizes).flat_map(u32::to_le_bytes);
    [b"RSCC".to_vec(), table.collect(), blocks.concat(), b"RSCC".to_vec()].concat()
}

/// A text scene with an `ext_resource` for each of `attributes`, one a line from line 3.
pub fn scene(attributes: &[&str]) -> String {
    let tags: String =
        attributes.iter().map(|tag| format!("[ext_resource type=\"Resource\" {tag} id=\"1\"]\n")).collect();
    format!("[gd_scene load_steps=2 format=3]\n\n{tags}\n[node name=\"Root\" type=\"Node\"]\n")
}

pub fn import(uid: &str, parameters: &str) -> String {
    format!(
        "[remap]\n\nimporter=\"texture\"\nuid=\"{uid}\"\npath=\"res://.godot/imported/a.png-1.ctex\"\n\n[params]\n\n{parameters}\n"
    )
}

impl TestProject {
    pub fn unity() -> Self {
        let project = Self::new();
        project.write("ProjectSettings/ProjectVersion.txt", "m_EditorVersion: 2022.3.10f1\n");
        project
    }

    pub fn godot() -> Self {
        let project = Self::bare();
        project.write("project.godot", "config_version=5\n");
        project
    }

    /// Writes a Unity asset with its `.meta`, and those of the folders above it.
    pub fn asset(&self, path: &str, content: impl AsRef<[u8]>) -> &Self {
        self.write(path, content).write(&format!("{path}.meta"), meta(path, "DefaultImporter:\n  assetBundleName: \n"));
        let depth = if path.starts_with("Packages/") { 2 } else { 1 };
        for folder in path.match_indices('/').skip(depth).map(|(end, _)| &path[..end]) {
            self.write(&format!("{folder}.meta"), meta(folder, "folderAsset: yes\n"));
        }
        self
    }

    /// Writes Unity assets that each hold their own path.
    pub fn leaves(&self, paths: &[&str]) -> &Self {
        paths.iter().fold(self, |project, path| project.asset(path, path))
    }

    /// Removes a Unity asset with its `.meta`.
    pub fn delete(&self, path: &str) -> &Self {
        self.remove(path).remove(&format!("{path}.meta"))
    }

    pub fn build_scenes(&self, scenes: &[&str]) -> &Self {
        let entries = scenes.iter().map(|path| format!("  - enabled: 1\n    path: {path}\n    guid: {}\n", guid(path)));
        let text =
            format!("%YAML 1.1\n--- !u!1045 &1\nEditorBuildSettings:\n  m_Scenes:\n{}", String::from_iter(entries));
        self.write("ProjectSettings/EditorBuildSettings.asset", text)
    }

    /// Runs an edit with `--write`. It must succeed; the answer is its warnings.
    pub fn edit(&self, arguments: &[&str]) -> String {
        let done = self.cli(&[arguments, &["--write"]].concat()).assert().success();
        String::from_utf8_lossy(&done.get_output().stderr).into_owned()
    }

    /// Runs an edit with `--write`. It must fail and change nothing; the answer is what it said.
    pub fn refusal(&self, arguments: &[&str]) -> String {
        let before = self.snapshot();
        let refused = self.cli(&[arguments, &["--write"]].concat()).assert().code(1);
        assert!(self.snapshot() == before, "{arguments:?} changed the project");
        String::from_utf8_lossy(&refused.get_output().stderr).into_owned()
    }

    /// The project, after a question's pass.
    pub fn fresh(&self) -> &AssetDb {
        self.db().refresh().unwrap();
        self.db()
    }

    pub fn needs(&self, path: &str) -> Vec<String> {
        paths(&self.fresh().deps(path).unwrap())
    }

    /// What `unused` lists without a doubt.
    pub fn unused_paths(&self) -> Vec<String> {
        let listed = self.json(&["unused"]);
        let assets = listed["unused"].as_array().unwrap().iter();
        assets.map(|asset| asset["path"].as_str().unwrap().to_owned()).collect()
    }

    /// `code path` for each problem that `check` finds.
    pub fn findings(&self) -> Vec<String> {
        self.db().check().unwrap().iter().map(|problem| format!("{} {}", problem.code, problem.path)).collect()
    }
}

pub fn paths(assets: &[assetdb::Asset]) -> Vec<String> {
    assets.iter().map(|asset| asset.path.to_string()).collect()
}

pub const NONE: [&str; 0] = [];
