//! The warnings about a texture whose cook does not suit one of its users.

use crate::catalog::TextureUse;
use crate::handlers;
use crate::model::{AssetPath, Problem, ProblemCode, Scan, TextureRole};
use crate::sidecar::{Effective, Source};

/// Whether an image with these roles needs a closer look. Most do not.
pub(super) fn may_have_use_problems(roles: &[TextureRole]) -> bool {
    roles.len() > 1 || roles.contains(&TextureRole::Sheet)
}

/// `uses` are in the order of their roles, and `effective` is of the default variant.
pub(super) fn use_problems(path: &AssetPath, scan: &Scan, effective: &Effective, uses: &[TextureUse]) -> Vec<Problem> {
    let (sheets, slots): (Vec<_>, Vec<_>) = uses.iter().partition(|used| used.role == TextureRole::Sheet);
    let shrunk = sheets.first().and_then(|sheet| shrunk_sheet(scan, effective, sheet));
    let messages = conflicting_roles(effective, &slots).into_iter().chain(shrunk);
    messages.map(|message| Problem::new(ProblemCode::ConflictingUse, path, message)).collect()
}

fn conflicting_roles(effective: &Effective, slots: &[&TextureUse]) -> Option<String> {
    let [winner, _, ..] = slots else { return None };
    // Otherwise someone chose the colour space, or the handler has no such setting.
    let is_inferred = matches!(effective.from.get("isSRGB"), Some(Source::Role(_)));
    let is_chosen = |name: &str| matches!(effective.from.get(name), Some(Source::Rule(_) | Source::Sidecar));
    // A sprite may still be colour or data.
    let has_chosen_type = is_chosen("textureType") && effective.settings.text("textureType") != "Sprite";
    let are_all_linear = winner.role != TextureRole::Color;
    if !is_inferred || has_chosen_type || are_all_linear && is_chosen("normalizeMipmaps") {
        return None;
    }
    let roles: Vec<_> = slots.iter().map(|used| format!("as {} by {}", used.role, users(used))).collect();
    Some(format!(
        "it is used {}\nIt is cooked as {}. Give each use its own file, or choose with `isSRGB` or `textureType` in a \
         rule or its sidecar.",
        roles.join(", and "),
        winner.role
    ))
}

fn shrunk_sheet(scan: &Scan, effective: &Effective, sheet: &TextureUse) -> Option<String> {
    if effective.from.get("maxSize") != Some(&Source::Default) || !handlers::is_shrunk(scan, &effective.settings) {
        return None;
    }
    Some(format!(
        "the default maxSize of {} shrinks it, but it is addressed in pixels by {}\nSet `textureType` to Sprite to keep \
         its size, or choose a `maxSize`, in a rule or its sidecar.",
        effective.settings.integer("maxSize"),
        users(sheet)
    ))
}

fn users(used: &TextureUse) -> String {
    match used.user_count {
        1 => used.user.to_string(),
        count => format!("{} and {} more", used.user, count - 1),
    }
}
