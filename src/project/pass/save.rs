//! Step four: writes the sidecars that the plan calls for. Nothing is ever overwritten unseen.

use std::io;

use rayon::prelude::*;

use super::read::{MAX_SIDECAR, Read, Trouble, Vacancy};
use super::scan::Scanned;
use super::{Mode, Pass};
use crate::model::record::{Identity, SidecarText};
use crate::model::{AssetPath, Change, ChangeKind, Error, Report, Result};
use crate::project::setup::parse_sidecar;
use crate::reconcile::{Decision, Seen, Write};
use crate::sidecar;
use crate::tree::{is_absent, write};

impl Pass<'_> {
    pub(super) fn save(&self, read: &mut Read, decisions: &mut [Decision], report: &mut Report) -> Result<()> {
        let all = (&mut read.seen[..], &mut read.scanned[..], &mut *decisions).into_par_iter();
        let tried: Vec<_> = all
            .enumerate()
            .filter(|(_, (.., decision))| decision.write.is_some() && !self.request.cancel.is_cancelled())
            .map(|(index, (file, scanned, decision))| (index, self.save_one(file, scanned, decision)))
            .collect();

        let mut written = Vec::new();
        for (index, sidecar) in tried {
            if decisions[index].identity == Identity::Saved {
                written.push(self.db.root().join(&sidecar));
                if self.request.lists_changes {
                    report.changes.push(Change {
                        path: read.seen[index].path.clone(),
                        kind: ChangeKind::Sidecar,
                        detail: None,
                    });
                }
                if let Some(Write::Follow(orphan)) = &decisions[index].write {
                    read.distrusted.push(orphan.format.path_for(&orphan.path));
                    // This comes after any vacancy that reported the orphan, and so replaces it.
                    read.vacancies.push(Vacancy { path: orphan.path.clone(), orphan: None, problem: None });
                }
            }
            read.distrusted.push(sidecar);
        }
        report.sidecars_written = written.len() as u64;
        if self.request.mode == Mode::Sync {
            write::flush_all(&written).map_err(Error::io("flush the new sidecars in", self.db.root()))?;
        }
        self.check_cancelled()
    }

    /// Returns the sidecar's path. On success the decision becomes `Saved`.
    fn save_one(&self, file: &mut Seen, scanned: &mut Scanned, decision: &mut Decision) -> AssetPath {
        let format = match &decision.write {
            Some(Write::Follow(orphan)) => orphan.format,
            _ => file
                .sidecar
                .as_ref()
                .or(decision.inherited.as_deref())
                .map_or(self.setup.config.sidecar_format, |text| text.format),
        };
        let path = format.path_for(&file.path);
        let with_guid = |bytes: &[u8]| {
            sidecar::with_guid(format, bytes, decision.guid).map_err(|fault| io::Error::other(fault.cause))
        };
        let target = self.db.root().join(&path);
        let is_real = self.request.mode == Mode::Sync;
        let changed = || io::Error::from(io::ErrorKind::AlreadyExists);
        let save = || match (&decision.write, &file.sidecar) {
            (Some(Write::Follow(orphan)), _) => {
                let from = format.path_for(&orphan.path);
                let text = SidecarText { format, bytes: self.files.read(from.as_str(), MAX_SIDECAR)? };
                let has_returned = self.files.stat(orphan.path.as_str()).is_ok()
                    && !write::is_respelling(&self.db.root().join(&file.path), &self.db.root().join(&orphan.path));
                if has_returned || parse_sidecar(&text).ok().and_then(|parsed| parsed.guid) != Some(decision.guid) {
                    return Err(changed());
                }
                is_real.then(|| write::rename(&self.db.root().join(from), &target)).transpose().map(|_| text.bytes)
            }
            (_, Some(old)) => {
                let bytes = with_guid(&old.bytes)?;
                if self.files.read(path.as_str(), MAX_SIDECAR)? != old.bytes {
                    return Err(changed());
                }
                is_real.then(|| write::replace(&target, &bytes)).transpose().map(|_| bytes)
            }
            (_, None) => {
                let bytes = match decision.inherited.as_deref() {
                    Some(old) if parse_sidecar(old).is_ok_and(|parsed| parsed.guid == Some(decision.guid)) => {
                        old.bytes.clone()
                    }
                    Some(old) => with_guid(&old.bytes)?,
                    None => sidecar::create(format, decision.guid, &scanned.handler),
                };
                is_real.then(|| write::create_unflushed(&target, &bytes)).transpose().map(|_| bytes)
            }
        };
        match save() {
            Ok(bytes) => {
                file.sidecar = Some(SidecarText { format, bytes });
                (decision.identity, decision.claimed) = (Identity::Saved, None);
            }
            // Someone else got there first. Their change wins, and the next pass reads it.
            Err(error) if is_absent(&error) || error.kind() == io::ErrorKind::AlreadyExists => {}
            Err(error) => scanned.trouble = Some(Box::new(Trouble::Unwritable(format, error.to_string()))),
        }
        path
    }
}
