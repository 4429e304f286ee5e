//! One profile of the AWS credentials and config files.
//!
//! Only plain values are used. No program is run, no role is assumed and no service is asked.

use std::collections::HashMap;
use std::fs::File;
use std::io::Read;
use std::path::PathBuf;

use crate::cache::remote::variable;
use crate::model::text;

/// The rest of a longer file is ignored.
const MAX_FILE_SIZE: u64 = 16 << 20;

/// Settings by lower-case name. One that is indented below `s3 =` is named as in `s3.addressing_style`.
pub(super) type Section = HashMap<String, String>;

#[derive(Default)]
pub(super) struct Profile {
    /// From the credentials file, which wins, and from the config file.
    pub sections: [Section; 2],
}

impl Profile {
    /// The profile in `AWS_PROFILE`, or `default`. A file that cannot be read counts as empty.
    pub fn load() -> Self {
        let name = variable("AWS_PROFILE").unwrap_or_else(|| "default".to_owned());
        let credentials = read("AWS_SHARED_CREDENTIALS_FILE", "credentials").unwrap_or_default();
        let config = read("AWS_CONFIG_FILE", "config").unwrap_or_default();
        let is_in_config = |heading: &str| match heading.strip_prefix("profile ") {
            Some(found) => found.trim().trim_matches('"') == name,
            None => heading == "default" && name == "default",
        };
        Self { sections: [parse(&credentials, |heading| heading == name), parse(&config, is_in_config)] }
    }

    pub fn get(&self, name: &str) -> Option<String> {
        self.sections.iter().find_map(|section| section.get(name)).cloned()
    }
}

fn read(path_variable: &str, usual_name: &str) -> Option<Vec<u8>> {
    let path = match variable(path_variable) {
        Some(path) => PathBuf::from(path),
        None => std::env::home_dir()?.join(".aws").join(usual_name),
    };
    let mut bytes = Vec::new();
    File::open(path).ok()?.take(MAX_FILE_SIZE).read_to_end(&mut bytes).ok()?;
    Some(bytes)
}

/// The settings under each heading that `is_wanted`.
pub(crate) fn parse(bytes: &[u8], is_wanted: impl Fn(&str) -> bool) -> Section {
    let mut section = Section::new();
    let mut is_inside = false;
    // The name and indentation of the setting without a value that the next lines may belong to.
    let mut parent: Option<(String, usize)> = None;
    for line in text::decode_lines(bytes).lines() {
        let indentation = line.len() - line.trim_start().len();
        let line = without_comment(line).trim();
        if let Some(heading) = line.strip_prefix('[') {
            is_inside = heading.split_once(']').is_some_and(|(heading, _)| is_wanted(heading.trim()));
            parent = None;
        } else if is_inside && let Some((name, value)) = line.split_once('=') {
            let (name, value) = (name.trim().to_ascii_lowercase(), value.trim().trim_matches(['"', '\'']).to_owned());
            match &parent {
                Some((group, depth)) if indentation > *depth => {
                    if group == "s3" {
                        section.insert(format!("s3.{name}"), value);
                    }
                }
                _ if value.is_empty() => parent = Some((name, indentation)),
                _ => {
                    parent = None;
                    section.insert(name, value);
                }
            }
        }
    }
    section
}

/// A comment starts with `#` or `;`, at the start of a line or after a space.
fn without_comment(line: &str) -> &str {
    let mut marks = line.match_indices(['#', ';']).map(|(at, _)| &line[..at]);
    marks.find(|before| before.is_empty() || before.ends_with([' ', '\t'])).unwrap_or(line)
}
