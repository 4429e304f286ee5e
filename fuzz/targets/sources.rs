//! Scans and cooks. They are called directly, so a panic that a sync would contain is still found.

use std::path::Path;
use std::sync::Arc;

use super::Target;
use crate::format::PayloadType;
use crate::import::{CookContext, Handler, ImportError, Input, Inputs, ScanContext};
use crate::model::{AssetPath, Guid, PathHint, ProjectKind, Settings};
use crate::runtime::Model;
use crate::{documents, engines, handlers};

/// A cook that asks for more is refused or run alone, and here it would only be slow.
const MAX_COOK_MEMORY: u64 = 64 << 20;

fn handler_for(kind: ProjectKind, extension: &str) -> Option<Arc<dyn Handler>> {
    let all = [handlers::common(), engines::of(kind).handlers()].concat();
    let taking = |name| all.iter().rfind(|handler| handler.extensions().contains(&name));
    taking(extension).or_else(|| taking("*")).map(Arc::clone)
}

pub(super) fn scan(kind: ProjectKind, extension: &str) -> Option<Target> {
    let (handler, extension) = (handler_for(kind, extension)?, extension.to_owned());
    let (keys, sources) = (["model".to_owned()], ["Assets".to_owned()]);
    Some(Box::new(move |bytes| {
        let mut source = ScanContext::new(&extension, bytes).with_reference_keys(&keys).with_every_site();
        let Ok(scan) = handler.scan(&mut source) else { return };
        for reference in scan.references() {
            // `mv` rewrites these bytes.
            assert!(reference.span.is_none_or(|span| span.start <= span.end && span.end <= bytes.len() as u64));
            for path in PathHint::candidates(&reference.paths, "Assets/Props", &sources) {
                assert!(path.split('/').all(|step| !matches!(step, "" | "..")), "{path} leaves the project");
            }
        }
    }))
}

/// The keys and values of a document, which sites and `[[references]]` rules use.
pub(super) fn outline(extension: &str) -> Target {
    let extension = extension.to_owned();
    Box::new(move |bytes| {
        assert_eq!(documents::without_comments(bytes, &extension).len(), bytes.len());
        let mut end = 0;
        documents::outline::each_value(bytes, &extension, |value| {
            assert!(end <= value.range.start && value.range.end <= bytes.len());
            end = value.range.end;
        });
    })
}

pub(super) fn cook(extension: &str) -> Option<Target> {
    let (handler, extension) = (handler_for(ProjectKind::Native, extension)?, extension.to_owned());
    let path = AssetPath::new(&format!("Assets/source.{extension}")).ok()?;
    let mut settings = Settings::default();
    for setting in handler.settings() {
        let value = if setting.name == "generateLODs" { true.into() } else { setting.default };
        settings.insert(setting.name, value);
    }
    Some(Box::new(move |bytes| {
        let Ok(scan) = handler.scan(&mut ScanContext::new(&extension, bytes)) else { return };
        if handler.memory_needed(bytes.len() as u64, &scan) > MAX_COOK_MEMORY {
            return;
        }
        let inputs = Mirror(bytes);
        let mut context = CookContext::new(&path, Guid::from_bytes([7; 16]), bytes, &settings, &inputs);
        if let Ok(cooked) = handler.cook(&mut context)
            && cooked.payload_type == PayloadType::GLB
        {
            Model::parse(cooked.payload.into()).expect("the runtime reads what was cooked");
        }
        let _ = handler.thumbnail(&mut context, 16);
    }))
}

/// A project in which every file holds the same bytes, so that buffers and includes are fuzzed too.
struct Mirror<'a>(&'a [u8]);

impl Inputs for Mirror<'_> {
    fn read(&self, candidates: &[String]) -> Result<Option<Input>, ImportError> {
        let path = candidates.first().and_then(|path| AssetPath::new(path).ok());
        Ok(path.map(|path| Input { path, bytes: self.0.to_vec() }))
    }

    fn guid(&self, _candidates: &[String]) -> Result<Option<Guid>, ImportError> {
        Ok(None)
    }

    fn source_directories(&self) -> &[String] {
        &[]
    }

    fn root(&self) -> &Path {
        Path::new("")
    }

    fn is_cancelled(&self) -> bool {
        false
    }
}
