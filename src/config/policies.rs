//! The `[[policies]]` tables of `Assets.toml`. Their searches stay text until `check` runs them.

use super::field::{Field, line_at};
use super::references::KnownKey;

const KEYS: &[&str] = &["name", "forbid", "assets", "max_total"];

/// One `[[policies]]` table.
#[derive(Clone, Debug)]
pub(crate) struct Policy {
    /// Unlike that of any other policy. It is the search, if the table has none.
    pub name: String,
    pub search: String,
    /// The line of the search.
    pub line: u32,
    /// The most bytes that each asset found may pull in; `None` if none may be found at all.
    pub max_total: Option<u64>,
}

pub(super) fn read(list: Field<'_>, known_key: KnownKey) -> Result<Vec<Policy>, String> {
    let mut policies: Vec<Policy> = Vec::new();
    for table in list.items() {
        let policy = policy(table, known_key)?;
        if policies.iter().any(|other| other.name == policy.name) {
            let name = policy.name;
            return Err(table.error(format_args!("two policies are named `{name}`\nGive each its own `name`.")));
        }
        policies.push(policy);
    }
    Ok(policies)
}

fn policy(table: Field<'_>, known_key: KnownKey) -> Result<Policy, String> {
    let (mut name, mut forbid, mut assets, mut max_total) = ("", None, None, None);
    for field in table.entries()? {
        match known_key(field, KEYS)? {
            "name" => name = field.text()?.trim(),
            "forbid" => forbid = Some(field),
            "assets" => assets = Some(field),
            _ => max_total = Some(field.size()?),
        }
    }
    let field = match (forbid, assets, max_total) {
        (Some(field), None, None) | (None, Some(field), Some(_)) => field,
        _ => {
            return Err(table.error(
                "a policy needs either `forbid`, or both `assets` and `max_total`\nWrite a table for each policy.",
            ));
        }
    };
    let search = field.text()?.trim();
    if search.is_empty() {
        return Err(field.expected("a search, such as \"in:Assets/UI width>2048\""));
    }
    Ok(Policy {
        name: Vec::from_iter(if name.is_empty() { search } else { name }.split_whitespace()).join(" "),
        search: search.to_owned(),
        line: line_at(field.source, field.node.span().start) as u32,
        max_total,
    })
}
