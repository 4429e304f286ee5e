//! The `[[references]]` tables of `Assets.toml`.

use regex::bytes::Regex;

use super::field::Field;
use super::pattern::Pattern;
use crate::model::join;

const KEYS: &[&str] = &["glob", "pattern", "keys", "base", "extensions", "ignore"];

/// Gives the key of a field as the list spells it, or says what is wrong with it.
pub(super) type KnownKey = fn(Field<'_>, &[&'static str]) -> Result<&'static str, String>;

/// One `[[references]]` table: how the files that a glob matches name assets.
#[derive(Clone, Debug)]
pub(crate) struct ReferenceRule {
    pub files: Pattern,
    pub matcher: Matcher,
    /// The folder that its names start at, from the project root; `None` for the usual places.
    pub base: Option<String>,
    /// Without the dot. Each is tried in turn.
    pub extensions: Vec<String>,
}

#[derive(Clone, Debug)]
pub(crate) enum Matcher {
    /// The name is its one capture.
    Pattern(Regex),
    /// The names are the values of these keys.
    Keys(Vec<String>),
    /// No path is detected in these files.
    Ignore,
}

impl ReferenceRule {
    /// Changes whenever it would find other references in the same file.
    pub fn signature(&self) -> String {
        format!("{:?} {:?} {:?}", self.matcher, self.base, self.extensions)
    }

    pub(super) fn read(table: Field<'_>, source_directories: &[String], known_key: KnownKey) -> Result<Self, String> {
        let (mut files, mut base, mut extensions) = (None, None, Vec::new());
        let mut matchers = Vec::new();
        for field in table.entries()? {
            match known_key(field, KEYS)? {
                "glob" => files = Some(field.glob(source_directories)?),
                "pattern" => matchers.push(Matcher::Pattern(regex(field)?)),
                "keys" => matchers.push(Matcher::Keys(field.texts()?)),
                "base" => {
                    let folder = join("", field.text()?.trim());
                    base =
                        Some(folder.ok_or_else(|| field.expected("a folder of the project, such as \"Assets/sfx\""))?);
                }
                "extensions" => {
                    let bare = |text: &String| text.trim().trim_start_matches(['*', '.']).to_owned();
                    extensions = field.texts()?.iter().map(bare).filter(|text| !text.is_empty()).collect();
                }
                _ if field.choice(&[("true", true), ("false", false)])? => matchers.push(Matcher::Ignore),
                _ => {}
            }
        }
        let Some(files) = files else {
            return Err(table.error("this rule has no `glob`\nAdd one, such as glob = \"*.lua\"."));
        };
        let Ok([matcher]) = <[Matcher; 1]>::try_from(matchers) else {
            return Err(table.error(
                "this rule needs exactly one of `pattern`, `keys` and `ignore = true`\nWrite a table for each.",
            ));
        };
        Ok(Self { files, matcher, base, extensions })
    }
}

fn regex(field: Field<'_>) -> Result<Regex, String> {
    let remedy = "Write a regular expression with the name in round brackets, such as 'load\\(\"(.+?)\"'.";
    match Regex::new(&format!("(?mR){}", field.text()?)) {
        Ok(regex) if regex.captures_len() == 2 => Ok(regex),
        Ok(_) => Err(field.error(format_args!("`pattern` must have exactly one capture\n{remedy}"))),
        Err(error) => {
            let cause = error.to_string();
            let cause = cause.lines().last().unwrap_or_default().trim_start_matches("error: ");
            Err(field.error(format_args!("`pattern` is not valid: {cause}\n{remedy}")))
        }
    }
}
