//! `info`.

use std::fmt::Display;
use std::time::Duration;

use super::human::{bytes, counted, duration};
use super::output::Output;
use super::{Context, Exit};
use crate::runtime::Variant;
use crate::{Result, Value, wire};

#[derive(clap::Args)]
pub(super) struct Info {
    /// A path or a GUID
    asset: String,
    /// Show the settings and the import of this variant
    #[arg(long, value_name = "NAME", default_value = Variant::DEFAULT)]
    variant: String,
}

impl Info {
    pub fn run(self, context: &Context) -> Result<Exit> {
        let (db, out) = (context.fresh()?, &context.out);
        let asset = context.asset(&db, &self.asset)?;
        let info = db.variant_info(&asset, &self.variant)?;
        let problems = info.problems.clone();
        // A file that has no image, even a broken one, still has all the rest to show.
        let thumbnail = db.thumbnail(&asset).ok().flatten();
        let info = wire::Info::new(&db, info, thumbnail);
        if out.is_json() {
            out.json(&info);
        } else {
            let (deps, users) = (db.deps(&asset)?.len() as u64, db.users(&asset)?.len() as u64);
            print(out, &info, &format!("needs {}, has {}", counted(deps, "asset"), counted(users, "user")));
            problems.iter().for_each(|problem| out.problem(problem));
        }
        Ok(Exit::Done)
    }
}

fn print(out: &Output, info: &wire::Info, references: &str) {
    let asset = &info.asset;
    out.line(&asset.path);
    field(out, "guid", [&asset.guid]);
    field(out, "type", [format!("{} ({})", asset.asset_type, asset.handler)]);
    field(out, "size", [bytes(asset.size)]);
    field(out, "hash", [&asset.hash]);
    field(out, "labels", Some(asset.labels.join(", ")).filter(|labels| !labels.is_empty()));
    field(out, "status", [asset.status]);
    field(out, "references", [references]);
    field(out, "sidecar", &info.sidecar);
    field(out, "artifact", &info.artifact);
    field(out, "thumbnail", &info.thumbnail);
    let took = info.import_duration_ms.map(|took| format!("in {}, ", duration(Duration::from_millis(took))));
    field(out, "imported", info.import_reason.as_ref().map(|why| format!("{}because {why}", took.unwrap_or_default())));
    field(out, "properties", info.properties.iter().map(|(name, value)| format!("{name} = {value}")));

    let setting = |name: &str, value: &Value| match value {
        Value::String(text) => format!("{name} = {text}"),
        _ => format!("{name} = {value}"),
    };
    let width = info.settings.iter().map(|(name, value)| setting(name, value).len()).max().unwrap_or(0).min(40);
    let origin = |name: &str| info.settings_from.get(name).map_or("default", String::as_str);
    let settings =
        info.settings.iter().map(|(name, value)| format!("{:width$}  ({})", setting(name, value), origin(name)));
    field(out, "settings", settings);
    field(
        out,
        "sub-assets",
        info.sub_assets.iter().map(|part| format!("{} {} \"{}\"", part.guid, part.kind, part.name)),
    );
}

/// Prints one value a line, with the caption before the first; nothing if there are none.
fn field(out: &Output, mut caption: &str, values: impl IntoIterator<Item = impl Display>) {
    for value in values {
        out.captioned(format!("  {:<12}", std::mem::take(&mut caption)), value);
    }
}
