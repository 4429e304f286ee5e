//! The `cook` setting, which every handler has and none sees: `false` ships the source as it is.

use crate::config::names::same_name;
use crate::model::{Setting, SettingKind, Settings, Value};
use crate::sidecar::{COOK, Effective};

/// Adds the setting to a handler's. Returns `false`, and adds nothing, if the handler has its own of that name.
pub(super) fn declare(settings: &mut Vec<Setting>) -> bool {
    if settings.iter().any(|setting| same_name(&setting.name, COOK)) {
        return false;
    }
    settings.push(Setting::new(COOK, SettingKind::Bool, true, "Whether to cook it. If not, it ships as it is."));
    true
}

pub(super) fn is_mentioned(settings: &Settings) -> bool {
    settings.iter().any(|(name, _)| same_name(name, COOK))
}

pub(super) fn is_chosen(effective: &Effective) -> bool {
    effective.settings.get(COOK) == Some(&Value::Bool(false))
}

/// Keeps `cook = true` from the handler, and so out of every import key.
pub(super) fn hide_unless_chosen(effective: &mut Effective) {
    if !is_chosen(effective) {
        effective.settings.remove(COOK);
        effective.from.remove(COOK);
    }
}

/// What is wrong with a variant that disagrees with the default one. A pack's entry is cooked in all or in none.
pub(super) fn variant_error(variant: &str) -> String {
    format!("`{COOK}` cannot differ in the variant {variant}\nSet it for all variants, in a rule or in the sidecar.")
}
