//! The keys of `Assets.toml`, and the checks on each.

use std::collections::BTreeMap;
use std::time::Duration;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::field::{Field, line_at};
use super::names::{near_miss, same_name};
use super::vcs::{Piece, VcsAction, VcsCommands, pieces};
use super::{CommandSpec, Config, Mint, ReferenceRule, Rule, Variant, policies};
use crate::model::text::{NO_BREAK_SPACE, conflict_line, decode_lines};
use crate::model::{
    AssetPath, AssetType, DEFAULT_VARIANT, ProblemCode, Settings, Severity, SidecarFormat, fold, join, stored_variant,
};

const MAX_BYTES: usize = 4 << 20;
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(300);

const KEYS: &[&str] = &[
    "source_directories",
    "code_directories",
    "follow_links",
    "mint",
    "namespace",
    "sidecar_format",
    "reference_keys",
    "roots",
    "references",
    "keep",
    "own_packages",
    "store_limit",
    "memory_budget",
    "rules",
    "variants",
    "commands",
    "policies",
    "vcs",
    "check",
];
const RULE_KEYS: &[&str] = &["glob", "settings", "labels", "handler", "variant"];
const COMMAND_KEYS: &[&str] =
    &["name", "extensions", "command", "version", "timeout", "output", "then", "type", "settings"];
const VCS_KEYS: &[&str] = &["edit", "add", "move", "delete", "timeout"];
/// The keys of a `command` that differs by operating system.
const SYSTEMS: &[&str] = &["windows", "macos", "linux", "default"];

pub(super) fn config(bytes: &[u8]) -> Result<Config, String> {
    if bytes.len() > MAX_BYTES {
        return Err("it is larger than 4 MB, the most it may be\nMove per-asset settings into sidecars.".to_owned());
    }
    let source = decode_lines(bytes).replace("\r\n", "\n");
    if let Some(line) = conflict_line(&source) {
        return Err(format!(
            "line {line}: unresolved merge conflict\nResolve the conflict, then run the command again."
        ));
    }
    let table = DeTable::parse(&source).map_err(|error| syntax_error(&source, &error))?;
    let root = Spanned::new(0..0, DeValue::Table(table.into_inner()));
    let mut config = Config::default();
    let mut rules = Vec::new();
    let (mut references, mut keep, mut own_packages) = (Vec::new(), Vec::new(), Vec::new());
    for field in (Field { key: "", node: &root, source: &source }).entries()? {
        match known_key(field, KEYS)? {
            "source_directories" => config.source_directories = source_directories(field)?,
            "follow_links" => config.follow_links = field.choice(&[("true", true), ("false", false)])?,
            "mint" => {
                config.mint =
                    field.choice(&[("content", Mint::Content), ("path", Mint::Path), ("random", Mint::Random)])?;
            }
            "namespace" => {
                config.namespace = Some(field.text()?.parse().map_err(|_| field.expected("a GUID of 32 hex digits"))?);
            }
            "sidecar_format" => {
                config.sidecar_format =
                    field.choice(&[("yaml", SidecarFormat::Yaml), ("json", SidecarFormat::Json)])?;
            }
            "reference_keys" => config.reference_keys = field.texts()?,
            "roots" => config.roots = field.texts()?,
            "code_directories" => config.code_directories = Some(code_directories(field)?),
            "references" => references = field.items(),
            "keep" => keep = field.items(),
            "own_packages" => own_packages = field.items(),
            "store_limit" => config.store_limit = field.size()?,
            "memory_budget" => config.memory_budget = Some(field.size()?),
            "rules" => rules = field.items(),
            "variants" => config.variants = variants(field)?,
            "commands" => config.commands = commands(field)?,
            "policies" => config.policies = policies::read(field, known_key)?,
            "vcs" => config.vcs = vcs(field)?,
            _ => config.severities = severities(field)?,
        }
    }
    for table in rules {
        let rule = rule(table, &config.source_directories, &mut config.variants)?;
        config.rules.push(rule);
    }
    let sources = &config.source_directories;
    for table in references {
        config.references.push(ReferenceRule::read(table, sources, known_key)?);
    }
    config.keep = keep.into_iter().map(|field| field.glob(sources)).collect::<Result<_, _>>()?;
    config.own_packages = own_packages.into_iter().map(|field| field.glob(sources)).collect::<Result<_, _>>()?;
    Ok(config)
}

fn syntax_error(source: &str, error: &toml::de::Error) -> String {
    let line = line_at(source, error.span().map_or(0, |span| span.start));
    let remedy = match source.lines().nth(line - 1) {
        Some(text) if text.contains('\\') => "Write paths with `/`, or in 'single quotes'.",
        Some(text) if text.contains(['“', '”', '‘', '’']) => "Use straight quotes.",
        Some(text) if text.contains(NO_BREAK_SPACE) => "Replace the no-break space in that line with a plain one.",
        _ => "Write each entry as `key = value`, with text in quotes.",
    };
    format!("line {line}: invalid TOML: {}\n{remedy}", error.message().trim())
}

/// The key of `field`, as `known` spells it.
fn known_key(field: Field<'_>, known: &[&'static str]) -> Result<&'static str, String> {
    known
        .iter()
        .copied()
        .find(|key| same_name(key, field.key))
        .ok_or_else(|| if KEYS.contains(&field.key) { misplaced(field) } else { field.unknown_key(known) })
}

/// In TOML, a key added at the end of the file belongs to the last table.
fn misplaced(field: Field<'_>) -> String {
    field.error(format_args!(
        "`{}` is inside a table, but belongs to the project\nMove it above the first `[`.",
        field.key
    ))
}

fn source_directories(field: Field<'_>) -> Result<Vec<String>, String> {
    let mut all = Vec::new();
    for item in field.items() {
        let written = item.text()?;
        let cause = match join("", written.trim()) {
            None => "is outside the project",
            Some(path) if path.is_empty() => "is the project's root, which also holds its catalog",
            Some(path) if matches!(fold(&path).split('/').next(), Some("library" | ".git")) => "is reserved",
            Some(path) => {
                all.push(path);
                continue;
            }
        };
        return Err(item.error(format_args!(
            "the source directory `{written}` {cause}\nName a folder below the root, such as \"Assets\"."
        )));
    }
    if all.is_empty() {
        return Err(field.expected("a list of at least one folder, such as [\"Assets\"]"));
    }
    let is_covered = |index: usize, path: &String| {
        let inner = AssetPath::trusted(path);
        all[..index].contains(path) || all.iter().any(|outer| inner.is_under(outer))
    };
    Ok(all.iter().enumerate().filter(|(index, path)| !is_covered(*index, path)).map(|(_, path)| path.clone()).collect())
}

fn code_directories(field: Field<'_>) -> Result<Vec<String>, String> {
    let directory = |item: Field<'_>| {
        let written = item.text()?;
        join("", written.trim()).ok_or_else(|| {
            item.error(format_args!(
                "the code directory `{written}` is outside the project\nName a folder such as \"src\", or \".\" for the root."
            ))
        })
    };
    field.items().into_iter().map(directory).collect()
}

fn rule(
    table: Field<'_>,
    source_directories: &[String],
    variants: &mut BTreeMap<String, Variant>,
) -> Result<Rule, String> {
    let mut rule = Rule::default();
    for field in table.entries()? {
        match known_key(field, RULE_KEYS)? {
            "glob" => {
                rule.glob = field.text()?.to_owned();
                rule.pattern = field.glob(source_directories)?;
            }
            "settings" => rule.settings = field.settings()?,
            "labels" => {
                let labels = field.texts()?;
                rule.labels = labels.iter().map(|label| label.trim().to_owned()).filter(|l| !l.is_empty()).collect();
            }
            "variant" => rule.variant = Some(rule_variant(field, variants)?),
            _ => rule.handler = Some(field.text()?.to_owned()),
        }
    }
    if rule.glob.is_empty() {
        return Err(table.error("this rule has no `glob`\nAdd one, such as glob = \"Assets/UI/**\"."));
    }
    if rule.variant.is_some() && (rule.handler.is_some() || !rule.labels.is_empty()) {
        return Err(table.error(
            "an asset has the same labels and handler in every variant\nMove them to a rule without `variant`.",
        ));
    }
    Ok(rule)
}

/// The catalog's name for a rule's variant. The rule is enough to declare it, unless it looks like a slip.
fn rule_variant(field: Field<'_>, variants: &mut BTreeMap<String, Variant>) -> Result<String, String> {
    let name = field.text()?.trim();
    let known = || variants.keys().map(String::as_str).chain([DEFAULT_VARIANT]);
    if let Some(same) = known().find(|known| known.eq_ignore_ascii_case(name)) {
        return Ok(stored_variant(same).to_owned());
    }
    if let Some(meant) = near_miss(name, known()) {
        return Err(field.error(format_args!(
            "there is no variant `{name}`; did you mean `{meant}`?\nCorrect it, or add a [variants.{name}] table."
        )));
    }
    check_variant_name(field, name, variants)?;
    variants.insert(name.to_owned(), Variant::default());
    Ok(name.to_owned())
}

fn variants(all: Field<'_>) -> Result<BTreeMap<String, Variant>, String> {
    let mut variants = BTreeMap::new();
    for table in all.entries()? {
        check_variant_name(table, table.key, &variants)?;
        let mut variant = Variant::default();
        for field in table.entries()? {
            let mut inner = Vec::new();
            if field.is_table() && (same_name(field.key, "defaults") || same_name(field.key, "caps")) {
                inner = field.entries()?;
            }
            if let Some(stray) = inner.into_iter().chain([field]).find(|entry| KEYS.contains(&entry.key)) {
                return Err(misplaced(stray));
            }
            variant.read(field)?;
        }
        variants.insert(table.key.to_owned(), variant);
    }
    Ok(variants)
}

/// The name becomes part of a file name, on systems that ignore letter case too.
fn check_variant_name(field: Field<'_>, name: &str, others: &BTreeMap<String, Variant>) -> Result<(), String> {
    let is_portable = name.len() <= 64
        && name.starts_with(|first: char| first.is_ascii_alphanumeric())
        && name.chars().all(|letter| letter.is_ascii_alphanumeric() || matches!(letter, '_' | '-'));
    if !is_portable || others.keys().any(|other| other.eq_ignore_ascii_case(name)) {
        return Err(field.error(format_args!(
            "`{name}` cannot name a variant\nUse up to 64 letters, digits, `-` and `_`, unlike any other name."
        )));
    }
    if name.eq_ignore_ascii_case(DEFAULT_VARIANT) {
        return Err(field.error(format_args!(
            "`{name}` names the variant that no table changes\nChoose another name, or use a [[rules]] table."
        )));
    }
    Ok(())
}

fn commands(list: Field<'_>) -> Result<Vec<CommandSpec>, String> {
    let mut commands: Vec<CommandSpec> = Vec::new();
    for table in list.items() {
        let spec = command(table)?;
        if commands.iter().any(|other| other.name == spec.name) {
            return Err(table.error(format_args!("two commands are named `{}`\nGive each its own `name`.", spec.name)));
        }
        commands.push(spec);
    }
    Ok(commands)
}

fn command(table: Field<'_>) -> Result<CommandSpec, String> {
    let mut spec = CommandSpec {
        name: String::new(),
        extensions: Vec::new(),
        command: Vec::new(),
        by_system: BTreeMap::new(),
        then: None,
        version: 1,
        timeout: DEFAULT_TIMEOUT,
        output: "raw".to_owned(),
        asset_type: None,
        settings: Settings::default(),
    };
    for field in table.entries()? {
        match known_key(field, COMMAND_KEYS)? {
            "name" => spec.name = field.text()?.trim().to_owned(),
            "extensions" => {
                let bare = |text: &String| text.trim().trim_start_matches(['*', '.']).to_ascii_lowercase();
                spec.extensions = field.texts()?.iter().map(bare).filter(|text| !text.is_empty()).collect();
            }
            "command" if field.is_table() => {
                spec.by_system = arguments_by_system(field)?;
                spec.command = for_this_system(&spec.by_system);
            }
            "command" => spec.command = arguments(field)?,
            "then" => spec.then = Some(field.text()?.trim().to_owned()),
            "version" => spec.version = field.whole_number()?,
            "timeout" => spec.timeout = field.duration()?,
            "output" => spec.output = field.text()?.trim().to_ascii_lowercase(),
            "type" => {
                let types: Vec<_> = AssetType::ALL.iter().map(|&kind| (kind.as_str(), kind)).collect();
                spec.asset_type = Some(field.choice(&types)?);
            }
            _ => spec.settings = field.settings()?,
        }
    }
    if spec.command.is_empty() && spec.by_system.is_empty() || spec.extensions.is_empty() {
        return Err(table.error("a command needs both `extensions` and `command`\nAdd the one that is missing."));
    }
    if spec.name.is_empty() {
        spec.name = spec.extensions.join("-");
    }
    Ok(spec)
}

fn arguments(field: Field<'_>) -> Result<Vec<String>, String> {
    if field.text().is_ok() {
        return Err(field.expected("a list, as no shell splits it: [\"tool\", \"{input}\", \"{output}\"]"));
    }
    field.texts()
}

fn arguments_by_system(table: Field<'_>) -> Result<BTreeMap<String, Vec<String>>, String> {
    table.entries()?.into_iter().map(|field| Ok((known_key(field, SYSTEMS)?.to_owned(), arguments(field)?))).collect()
}

/// Empty if it has none.
fn for_this_system(by_system: &BTreeMap<String, Vec<String>>) -> Vec<String> {
    by_system.get(std::env::consts::OS).or_else(|| by_system.get("default")).cloned().unwrap_or_default()
}

fn vcs(table: Field<'_>) -> Result<VcsCommands, String> {
    let mut vcs = VcsCommands::default();
    for field in table.entries()? {
        let key = known_key(field, VCS_KEYS)?;
        let Some(action) = VcsAction::ALL.into_iter().find(|action| action.key() == key) else {
            vcs.timeout = field.duration()?;
            continue;
        };
        if field.text().is_ok() {
            return Err(field.expected("a list, as no shell splits it: [\"p4\", \"edit\", \"{path}\"]"));
        }
        let command = if field.is_table() { for_this_system(&arguments_by_system(field)?) } else { field.texts()? };
        let known = action.placeholders();
        for piece in command.iter().flat_map(|argument| pieces(argument)) {
            if let Piece::Placeholder { name, .. } = piece
                && !known.contains(&name)
            {
                let known = known.join("} and {");
                return Err(field.error(format_args!("`{key}` has no placeholder {{{name}}}\nUse {{{known}}}.")));
            }
        }
        if !command.is_empty() {
            vcs.commands.insert(action, command);
        }
    }
    Ok(vcs)
}

fn severities(table: Field<'_>) -> Result<BTreeMap<ProblemCode, Option<Severity>>, String> {
    const LEVELS: [(&str, Option<Severity>); 3] =
        [("error", Some(Severity::Error)), ("warning", Some(Severity::Warning)), ("off", None)];
    let codes: Vec<_> = ProblemCode::ALL.iter().map(|code| code.as_str()).collect();
    let mut severities = BTreeMap::new();
    for field in table.entries()? {
        if let Some(code) = ProblemCode::from_name(known_key(field, &codes)?) {
            severities.insert(code, field.choice(&LEVELS)?);
        }
    }
    Ok(severities)
}
