//! Making a folder a project.

use std::fs;
use std::path::Path;

use super::adopt::{Adopted, adopt};
use super::locate::locate;
use crate::config::Config;
use crate::model::listing::CONFIG_FILE;
use crate::model::{AssetPath, Error, Result};
use crate::tree::{is_absent, os, write};

const ATTRIBUTES_FILE: &str = ".gitattributes";
const ATTRIBUTES_REASON: &str = "# An asset is known by its bytes, so git must not convert its line ends.";

const STARTER: &str = r#"
# What the game loads by itself. `unused` and `pack` start from here.
# roots = ["Assets/Scenes/**"]

# Settings and labels for every asset that a glob matches. A sidecar's own settings win.
# [[rules]]
# glob = "Assets/UI/**/*.png"
# settings = { generateMipmaps = false }
# labels = ["ui"]

# A platform or quality level, cooked by `assetdb sync --variant mobile`.
# [variants.mobile.defaults]
# format = "ASTC_6x6"
# [variants.mobile.caps]
# maxSize = 1024
"#;

/// Makes `folder` a project, and returns the paths that it wrote.
pub(crate) fn init(folder: &Path) -> Result<Vec<AssetPath>> {
    let root = os::canonical(folder).map_err(Error::io("open", folder))?;
    refuse_nesting(&root)?;

    let mut written = Vec::new();
    let config = root.join(CONFIG_FILE);
    if !config.exists() {
        write::create(&config, starter(&root).as_bytes()).map_err(Error::io("write", &config))?;
        written.push(AssetPath::trusted(CONFIG_FILE));
    }
    let sources = source_directories(&root)?;
    for source in sources.iter().filter(|source| !root.join(source).is_dir()) {
        fs::create_dir_all(root.join(source)).map_err(Error::io("create", root.join(source)))?;
        written.push(AssetPath::trusted(source));
    }
    let attributes = root.join(ATTRIBUTES_FILE);
    if let Some(text) = with_raw_line_ends(read_if_present(&attributes)?, &sources) {
        write::replace(&attributes, &text).map_err(Error::io("write", &attributes))?;
        written.push(AssetPath::trusted(ATTRIBUTES_FILE));
    }
    Ok(written)
}

/// A first `Assets.toml`, with the folders of assets and of code that are there.
fn starter(root: &Path) -> String {
    let Adopted { sources, code } = adopt(root);
    let list = |folders: &[String]| serde_json::to_string(folders).unwrap_or_default().replace("\",\"", "\", \"");
    let mut text =
        format!("# Every key is optional. Paths are from this folder.\nsource_directories = {}\n", list(&sources));
    if !code.is_empty() {
        text += "\n# Read for the assets that they name. They get no sidecars, and are never packed.\n";
        text += &format!("code_directories = {}\n", list(&code));
    }
    let source = sources.first().map_or("Assets", String::as_str);
    text + &STARTER.replace("Assets/", &format!("{source}/"))
}

fn refuse_nesting(folder: &Path) -> Result<()> {
    let Ok((root, engine)) = locate(folder) else { return Ok(()) };
    let cause = if !engine.writes_sidecars() {
        format!("{} is a {} project, which is indexed as it is", root.display(), engine.name())
    } else if source_directories(&root)?.iter().any(|source| folder.starts_with(root.join(source))) {
        format!("this folder is among the assets of the project at {}", root.display())
    } else {
        return Ok(());
    };
    Err(Error::Refused(format!("{cause}; run `assetdb sync` instead")))
}

fn source_directories(root: &Path) -> Result<Vec<String>> {
    let path = root.join(CONFIG_FILE);
    let config = Config::parse(&read_if_present(&path)?).map_err(|message| Error::Config { path, message })?;
    Ok(config.source_directories)
}

fn read_if_present(path: &Path) -> Result<Vec<u8>> {
    match fs::read(path) {
        Err(error) if is_absent(&error) => Ok(Vec::new()),
        outcome => outcome.map_err(Error::io("read", path)),
    }
}

/// `attributes` with a rule for each source directory that lacks one; `None` if none does.
fn with_raw_line_ends(mut attributes: Vec<u8>, sources: &[String]) -> Option<Vec<u8>> {
    let old = String::from_utf8_lossy(&attributes);
    let rules = sources.iter().map(|source| format!("/{}/** -text", literal_pattern(source)));
    let missing: Vec<String> = rules.filter(|rule| !old.lines().any(|line| line.trim() == rule)).collect();
    if missing.is_empty() {
        return None;
    }
    let end = if old.contains("\r\n") { "\r\n" } else { "\n" };
    let gap = if old.is_empty() || old.ends_with('\n') { "" } else { end };
    // The last rule that matches wins, so these outrank an earlier `* text=auto`.
    attributes.extend(format!("{gap}{ATTRIBUTES_REASON}{end}{}{end}", missing.join(end)).bytes());
    Some(attributes)
}

/// A git pattern for this path and no other. A space would end the pattern.
fn literal_pattern(path: &str) -> String {
    path.replace('[', "\\[").replace('*', "\\*").replace('?', "\\?").replace(' ', "[[:space:]]")
}
