//! What an engine or its tools use because of where it lies or what it is called, with no reference to it.

use super::Reason;
use super::survey::Survey;
use crate::catalog::questions::Node;
use crate::engines::code::{Comments, MAX_SOURCE, Token, tokens};
use crate::model::listing::child;
use crate::model::{AssetPath, AssetType, ProjectKind, Result, text};
use crate::project::pass::decode_scan;
use crate::tree::Files;

/// Parts of the names of files that are there for people, or for the law.
const NOTICES: [&str; 11] = [
    "readme",
    "license",
    "licence",
    "copying",
    "notice",
    "changelog",
    "credits",
    "attribution",
    "third party",
    "version",
    "ofl.",
];
/// Packages, and where those that are not installed as such are unpacked.
const UNITY_PACKAGE_FOLDERS: [&str; 3] = ["Packages", "Assets/Plugins", "Assets/TextMesh Pro"];
const UNITY_EDITOR_FOLDERS: [&str; 3] = ["Editor", "Editor Default Resources", "Gizmos"];
const UNITY_TOOL_FOLDERS: [&str; 2] = ["WebGLTemplates", "ScriptTemplates"];
/// The ends of the names of files, and of folders that stand for one, that Unity builds in or reads.
const UNITY_TOOL_FILES: [&str; 26] = [
    "link.xml",
    "package.json",
    "dependencies.xml",
    "androidmanifest.xml",
    ".spriteatlas",
    ".spriteatlasv2",
    ".preset",
    ".so",
    ".a",
    ".dylib",
    ".aar",
    ".jar",
    ".pdb",
    ".mdb",
    ".winmd",
    ".gradle",
    ".properties",
    ".plist",
    ".xcprivacy",
    ".ruleset",
    ".bundle",
    ".framework",
    ".xcframework",
    ".plugin",
    ".androidlib",
    ".androidpack",
];
/// Formats that a Godot game may load, beyond those whose type says so.
const GODOT_DATA: [&str; 16] = [
    "tres",
    "res",
    "theme",
    "stylebox",
    "shape",
    "translation",
    "lmbake",
    "occ",
    "ogv",
    "json",
    "csv",
    "tsv",
    "xml",
    "po",
    "mo",
    "bin",
];

pub(super) struct Conventions<'a> {
    kind: ProjectKind,
    survey: &'a Survey<'a>,
    /// The folders of Unity's assemblies that are never built into a game.
    editor_assemblies: Vec<&'a str>,
}

impl<'a> Conventions<'a> {
    pub fn new(kind: ProjectKind, survey: &'a Survey<'a>, files: &dyn Files) -> Self {
        let assemblies = survey.nodes.iter().filter(|node| node.path.as_str().ends_with(".asmdef"));
        let is_for_editor = |node: &&Node| {
            files.read(node.path.as_str(), MAX_SOURCE).is_ok_and(|bytes| is_editor_assembly(&text::decode(&bytes)))
        };
        let editor_assemblies = assemblies.filter(is_for_editor).map(|node| node.path.folder()).collect();
        Self { kind, survey, editor_assemblies }
    }

    /// Why `node` may be needed though nothing refers to it.
    pub fn reason(&self, node: &Node) -> Option<Reason> {
        let name = node.path.file_name().to_ascii_lowercase();
        let is_text = matches!(node.asset_type, AssetType::Other | AssetType::Data);
        match self.kind {
            _ if node.asset_type == AssetType::Script => Some(Reason::Script),
            _ if is_notice(&name) => Some(Reason::Tooling),
            ProjectKind::Native => None,
            ProjectKind::Unity => self.in_unity(&node.path),
            ProjectKind::Godot if node.path.is_under("addons") => Some(Reason::Package),
            ProjectKind::Godot => {
                // The whole repository is catalogued, build files and manuals included.
                let extension = node.path.extension();
                let is_resource = matches!(extension.as_str(), "tres" | "res");
                let is_loadable =
                    is_resource || GODOT_DATA.contains(&extension.as_str()) && !node.path.folder().is_empty();
                (is_text && !is_loadable).then_some(Reason::Tooling)
            }
        }
    }

    fn in_unity(&self, path: &AssetPath) -> Option<Reason> {
        let lies_in = |names: &[&str]| path.folder().split('/').any(|folder| names.contains(&folder));
        let lower = path.as_str().to_ascii_lowercase();
        let is_tools = lower.split('/').any(|name| UNITY_TOOL_FILES.iter().any(|end| name.ends_with(end)));
        let documents_library = || {
            let stem = path.as_str().rsplit_once('.').map_or("", |(stem, _)| stem);
            self.survey.at(&format!("{stem}.dll")).is_some()
        };
        if lies_in(&UNITY_EDITOR_FOLDERS) || self.editor_assemblies.iter().any(|folder| path.is_under(folder)) {
            Some(Reason::EditorOnly)
        } else if UNITY_PACKAGE_FOLDERS.iter().any(|folder| path.is_under(folder)) {
            Some(Reason::Package)
        } else {
            let is_platforms = lower.contains("/plugins/android/") || lower.contains("/plugins/ios/");
            (is_tools || is_platforms || lies_in(&UNITY_TOOL_FOLDERS) || documents_library()).then_some(Reason::Tooling)
        }
    }

    /// The files that the engine's importer may look up by name, or has written, for `model`.
    pub fn companions(&self, model: &Node) -> Result<Vec<i64>> {
        let (survey, path) = (self.survey, &model.path);
        let Some(record) = survey.reader.record(model.id)?.filter(|_| self.kind != ProjectKind::Native) else {
            return Ok(Vec::new());
        };
        let mut found = Vec::new();
        // Both engines search for a texture that is not where the model says.
        for reference in decode_scan(&record.scan).references() {
            let name = reference.written.rsplit(['/', '\\']).next().unwrap_or_default();
            let namesakes = survey.reader.paths_with_stem(name)?;
            let namesakes = namesakes.iter().filter_map(|path| survey.at(path.as_str()));
            found.extend(namesakes.filter(|node| node.asset_type == AssetType::Texture).map(|node| node.id));
        }
        let sidecar = record.sidecar.map(|sidecar| text::decode(&sidecar.bytes).into_owned()).unwrap_or_default();
        let (prefix, asset_type) = match self.kind {
            // Godot extracts embedded images to `model_image.png`.
            ProjectKind::Godot => {
                (format!("{}_", path.as_str().rsplit_once('.').map_or("", |(stem, _)| stem)), AssetType::Texture)
            }
            _ if sidecar.contains("materialLocation: 1") => return Ok(found),
            // Unless its materials are embedded, Unity keeps them in a folder beside the model.
            _ => (child(path.folder(), "Materials/"), AssetType::Material),
        };
        found.extend(
            survey.starting_with(&prefix).iter().filter(|node| node.asset_type == asset_type).map(|node| node.id),
        );
        Ok(found)
    }
}

fn is_notice(name: &str) -> bool {
    match name.rsplit_once('.') {
        Some((_, "md" | "pdf")) => true,
        None | Some((_, "txt" | "rtf" | "html")) => NOTICES.iter().any(|part| name.contains(part)),
        Some(_) => false,
    }
}

fn is_editor_assembly(text: &str) -> bool {
    use Token::{Mark, Text};
    let only_editor = [Text("includePlatforms"), Mark(b':'), Mark(b'['), Text("Editor"), Mark(b']')];
    let tokens: Vec<_> = tokens(text, Comments::Slashes).map(|(token, _)| token).collect();
    tokens.windows(only_editor.len()).any(|window| window == only_editor)
        || tokens.iter().any(|token| matches!(token, Text("UNITY_INCLUDE_TESTS" | "TestAssemblies")))
}
