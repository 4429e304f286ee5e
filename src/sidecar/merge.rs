//! Merges two versions of a sidecar by what they mean. What one side changed since their common ancestor is kept.

use std::collections::BTreeSet;

use super::editor::Editor;
use crate::config::names::same_name;
use crate::model::text::decode;
use crate::model::{Guid, ParseError, Settings, Sidecar, SidecarFormat, Value};

pub(crate) struct Merged {
    pub bytes: Vec<u8>,
    /// The changes of the other side that are left out, as a message would name them.
    pub lost: Vec<String>,
}

/// `own`, with the changes that `other` has made since `base`. With no base, all that either has was added.
/// `None` if the two cannot be merged.
pub(crate) fn merge(format: SidecarFormat, base: Option<&[u8]>, own: &[u8], other: &[u8]) -> Option<Merged> {
    if format == SidecarFormat::Unity {
        return None;
    }
    let mut editor = Editor::new(format, own).ok()?;
    let other_side = Editor::new(format, other).ok()?;
    let base_side = base.and_then(|base| Editor::new(format, base).ok());
    // Settings of two versions of a handler do not mean the same.
    if editor.meaning().handler_version != other_side.meaning().handler_version {
        return None;
    }
    let unmerged = editor.keys_changed_by(&other_side, base_side.as_ref());
    let mut lost: Vec<_> = unmerged.into_iter().map(|key| format!("`{key}`")).collect();
    let known_comments: BTreeSet<_> = comments(own).into_iter().chain(comments(base.unwrap_or_default())).collect();
    if !comments(other).is_subset(&known_comments) {
        lost.push("comments".to_owned());
    }

    let nothing = Sidecar::default();
    let base = base_side.as_ref().map_or(&nothing, Editor::meaning);
    merge_lists(&mut editor, base, other_side.meaning()).ok()?;
    merge_values(&mut editor, base, other_side.meaning(), &mut lost).ok()?;
    Some(Merged { bytes: editor.finish().ok()?, lost })
}

fn comments(bytes: &[u8]) -> BTreeSet<String> {
    let comment = |line: &str| {
        let start = if line.trim_start().starts_with('#') { line.find('#') } else { line.find(" #") };
        Some(line[start?..].trim().to_owned())
    };
    decode(bytes).lines().filter_map(comment).collect()
}

fn merge_lists(editor: &mut Editor, base: &Sidecar, other: &Sidecar) -> Result<(), ParseError> {
    for label in other.labels.iter().filter(|label| !base.labels.contains(label)) {
        editor.add_label(label)?;
    }
    for label in base.labels.iter().filter(|label| !other.labels.contains(label)) {
        editor.remove_label(label)?;
    }
    let dependencies = |side: &Sidecar| -> Vec<Guid> { side.references.iter().filter_map(|each| each.guid).collect() };
    let before = dependencies(base);
    let after = dependencies(other);
    for &guid in after.iter().filter(|guid| !before.contains(guid)) {
        editor.add_dependency(guid)?;
    }
    for &guid in before.iter().filter(|guid| !after.contains(guid)) {
        editor.remove_dependency(guid)?;
    }
    Ok(())
}

fn merge_values(
    editor: &mut Editor,
    base: &Sidecar,
    other: &Sidecar,
    lost: &mut Vec<String>,
) -> Result<(), ParseError> {
    let own = editor.meaning().clone();
    if other.handler != base.handler && other.handler != own.handler {
        if own.handler == base.handler {
            editor.set_handler(other.handler.as_deref())?;
        } else {
            lost.push("`handler`".to_owned());
        }
    }
    let variants: BTreeSet<_> = base.variants.keys().chain(other.variants.keys()).map(String::as_str).collect();
    for variant in [None].into_iter().chain(variants.into_iter().map(Some)) {
        let both = [base, other].into_iter().filter_map(|side| settings(side, variant));
        let names: BTreeSet<_> = both.flat_map(|settings| settings.0.keys()).collect();
        for name in names {
            let [before, ours, theirs] = [base, &own, other].map(|side| value(side, variant, name));
            if theirs == before || theirs == ours {
                continue;
            }
            match theirs {
                _ if ours == before => editor.set(variant, name, theirs.cloned())?,
                Some(value) => lost.push(format!("`{name}: {value}`")),
                None => lost.push(format!("removal of `{name}`")),
            }
        }
    }
    Ok(())
}

fn settings<'a>(side: &'a Sidecar, variant: Option<&str>) -> Option<&'a Settings> {
    variant.map_or(Some(&side.settings), |name| side.variants.get(name))
}

fn value<'a>(side: &'a Sidecar, variant: Option<&str>, name: &str) -> Option<&'a Value> {
    settings(side, variant)?.0.iter().find(|(known, _)| same_name(known, name)).map(|(_, value)| value)
}
