//! The text that people write or merge: sidecars, `Assets.toml`, the registry and searches.

use rustc_hash::FxHashSet;

use super::Target;
use crate::config::Config;
use crate::model::record::SidecarText;
use crate::model::{AssetId, AssetPath, Guid, SidecarFormat};
use crate::query::{Candidate, Query, Test};
use crate::sidecar::{self, Editor};
use crate::{engines, registry};

const NEW_GUID: Guid = Guid::from_bytes([0xAB; 16]);

/// An edit may be refused, but one that is made keeps the GUID and says what was asked.
pub(super) fn sidecar(format: SidecarFormat) -> Target {
    Box::new(move |bytes| {
        sidecar::sniff_meta(bytes);
        let Ok(before) = sidecar::parse(format, bytes) else { return };
        let parsed = |bytes: Vec<u8>| sidecar::parse(format, &bytes).expect("an edited sidecar can be read");
        if let Ok(copy) = sidecar::with_guid(format, bytes, NEW_GUID).map(parsed) {
            assert_eq!(copy.guid, Some(NEW_GUID));
        }
        let edit = || {
            let mut editor = Editor::new(format, bytes)?;
            before.labels.first().map(|label| editor.remove_label(label)).transpose()?;
            before.settings.0.keys().next().map(|name| editor.set(None, name, None)).transpose()?;
            editor.add_label("new: label")?;
            editor.set(None, "maxSize", Some(512.into()))?;
            editor.set(before.variants.keys().next().map(String::as_str), "isSRGB", Some(false.into()))?;
            editor.finish()
        };
        if let Ok(after) = edit().map(parsed) {
            assert_eq!(after.guid, before.guid);
            assert!(after.labels.iter().any(|label| label == "new: label"));
        }
    })
}

pub(super) fn engine_sidecar(format: SidecarFormat) -> Target {
    Box::new(move |bytes| {
        if engines::parse_sidecar(&SidecarText { format, bytes: bytes.to_vec() }).is_ok()
            && format == SidecarFormat::Unity
        {
            let _ = sidecar::with_guid(format, bytes, NEW_GUID);
        }
    })
}

pub(super) fn config(bytes: &[u8]) {
    if let Ok(config) = Config::parse(bytes) {
        config.rules_for(&AssetPath::trusted("Assets/Textures/stone_normal.png"));
    }
}

pub(super) fn command_lists(bytes: &[u8]) {
    let _ = crate::handlers::command::parse_lists(&crate::model::text::decode_lines(bytes));
}

pub(super) fn aws_profile(bytes: &[u8]) {
    crate::cache::parse_aws_profile(bytes, |heading| heading == "default");
    assert!(crate::cache::parse_aws_profile(bytes, |_| false).is_empty());
}

pub(super) fn registry(bytes: &[u8]) {
    let Ok(entries) = registry::parse(bytes) else { return };
    let written = registry::render(entries);
    assert_eq!(registry::render(registry::parse(&written).expect("a written registry can be read")), written);
}

pub(super) fn query(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    if let Ok(guid) = text.parse::<Guid>() {
        assert_eq!(guid.to_string().parse().ok(), Some(guid));
    }
    let resolve = |query: Query| query.resolve(|_| Ok::<_, ()>(Test::Member(FxHashSet::from_iter([AssetId(1)]))));
    let Ok(query) = Query::parse(&text).map_err(drop).and_then(resolve) else { return };
    query.rank(&Candidate {
        id: AssetId(1),
        name: "épée01.png",
        folder: "assets/props",
        tags: "\nhero\nsci-fi\n",
        asset_type: "texture",
        size: 4096,
        properties: r#"{"height":64.0,"width":128.0}"#,
    });
}
