//! Fills the placeholders in a command's arguments. What is filled in is never expanded again.

use super::files::Files;
use crate::config::CommandSpec;
use crate::config::names::same_name;
use crate::import::ImportError;
use crate::model::{Settings, Value};
use crate::tree::program::OPTION_STARTS;

/// The program and its arguments. An argument that names a list is repeated for each item.
pub(super) fn expand(spec: &CommandSpec, files: &Files, settings: &Settings) -> Result<Vec<String>, ImportError> {
    // The user allowed this very program, so no sidecar or file name may choose another.
    let mut arguments: Vec<_> = spec.command.iter().take(1).cloned().collect();
    for template in spec.command.iter().skip(1) {
        let (mut copies, mut rest) = (vec![String::new()], template.as_str());
        while let Some(first) = rest.chars().next() {
            let name = rest.strip_prefix('{').and_then(|rest| rest.split_once('}'));
            let values = match name {
                Some(("input", _)) => Some(vec![files.input.clone()]),
                Some(("output", _)) => Some(vec![files.output.clone()]),
                Some(("depfile", _)) => Some(vec![files.depfile.clone()]),
                Some(("references", _)) => Some(vec![files.references.clone()]),
                Some((name, _)) => {
                    let is_first = copies.iter().any(String::is_empty);
                    name.strip_prefix("setting.").map(|name| setting(spec, settings, name, is_first)).transpose()?
                }
                None => None,
            };
            if let (Some(values), Some((_, after))) = (values, name) {
                if copies.len() > 1 && values.len() > 1 {
                    return Err(ImportError::failed(format!("`{template}` names two lists\nSplit it in Assets.toml.")));
                }
                copies =
                    copies.iter().flat_map(|start| values.iter().map(move |value| format!("{start}{value}"))).collect();
                rest = after;
            } else {
                copies.iter_mut().for_each(|copy| copy.push(first));
                rest = &rest[first.len_utf8()..];
            }
        }
        arguments.extend(copies);
    }
    Ok(arguments)
}

/// `is_first` says whether the value starts an argument, where a sidecar could smuggle in an option.
fn setting(spec: &CommandSpec, settings: &Settings, name: &str, is_first: bool) -> Result<Vec<String>, ImportError> {
    let default = spec.settings.get(name).ok_or_else(|| {
        ImportError::failed(format!(
            "the command uses {{setting.{name}}}, which has no default\nAdd it to its `settings`."
        ))
    })?;
    let texts = |value: &Value| -> Vec<String> {
        let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
        items.iter().map(|item| item.as_str().map_or_else(|| item.to_string(), str::to_owned)).collect()
    };
    // The handler in `then` may spell the name another way.
    let value = settings.get(name).or_else(|| Some(settings.iter().find(|(known, _)| same_name(known, name))?.1));
    let (values, allowed) = (texts(value.unwrap_or(default)), texts(default));
    let is_option =
        |value: &&String| value.starts_with(OPTION_STARTS) && !default.is_number() && !allowed.contains(value);
    match values.iter().find(is_option).filter(|_| is_first) {
        Some(value) => Err(ImportError::failed(format!(
            "the setting {name} is `{value}`, which the command would take for an option\nChange it, or put the option \
             in the command, as in \"-O{{setting.{name}}}\"."
        ))),
        None => Ok(values),
    }
}
