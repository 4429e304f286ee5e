//! Where new GUIDs come from. Changing the bytes hashed here would split teams, so never do.

use super::{Claim, Decision, LiveFile, Planner, Write};
use crate::config::Mint;
use crate::model::record::Identity;
use crate::model::{AssetPath, Fingerprint, Guid, IdFormat, Result, fold};

/// The namespace of minted GUIDs, unless the project names its own.
const MINTED: Guid = Guid::from_bytes(0x8f3a_1c52_6d0b_4e97_b4a8_27e5_90c1_d63f_u128.to_be_bytes());

impl Planner<'_> {
    pub(super) fn mint_the_rest(&mut self) -> Result<()> {
        for (index, file) in self.files.iter().enumerate() {
            if self.decisions[index].is_some() {
                continue;
            }
            // A pointer's fingerprint is not its file's, so a GUID minted from it would differ
            // from the one a teammate with the real file gets.
            let decision = if !self.rules.writes_sidecars
                || file.claim != Claim::Nothing
                || file.is_lfs_pointer
                || file.is_code
            {
                Decision::new(self.stand_in(file)?, Identity::Derived)
            } else {
                let held_by = self.unexplained_orphan(file)?.map(Box::new);
                let kept =
                    file.known.as_ref().filter(|known| known.identity == Identity::Provisional).map(|known| known.guid);
                let guid = match kept {
                    Some(guid) if self.rules.mint == Mint::Random => guid,
                    _ => self.mint(file)?,
                };
                match held_by {
                    None => Decision { is_minted: true, ..Decision::writing(guid, Write::Create) },
                    held_by => Decision { held_by, ..Decision::new(guid, Identity::Provisional) },
                }
            };
            self.decide(index, decision);
        }
        Ok(())
    }

    /// An orphan sidecar for this file name whose own file the past knows nothing of.
    fn unexplained_orphan(&mut self, file: &LiveFile) -> Result<Option<AssetPath>> {
        if self.orphans()?.named(file.path.file_name()).next().is_none() {
            return Ok(None);
        }
        let name = fold(file.path.file_name());
        if !self.obstacles.contains_key(&name) {
            self.obstacles.insert(name.clone(), self.first_unexplained(&name)?);
        }
        Ok(self.obstacles[&name].clone())
    }

    fn first_unexplained(&self, name: &str) -> Result<Option<AssetPath>> {
        for orphan in self.orphans.iter().flat_map(|orphans| orphans.named(name)) {
            if self.is_free(orphan.guid)?
                && !self.gone.contains_key(&orphan.guid)
                && self.history.last_path(orphan.guid)?.is_none()
            {
                return Ok(Some(orphan.format.path_for(&orphan.path)));
            }
        }
        Ok(None)
    }

    /// A GUID for `file` that nothing has, or had at another path.
    pub(super) fn mint(&mut self, file: &LiveFile) -> Result<Guid> {
        for guid in candidates(self.rules.mint, self.rules.namespace, &file.path, file.content) {
            let was_elsewhere =
                self.gone.contains_key(&guid) || self.history.last_path(guid)?.is_some_and(|last| last != file.path);
            if !was_elsewhere && self.is_free(guid)? && self.orphans()?.with_guid(guid).is_none() {
                return Ok(guid);
            }
        }
        Ok(Guid::random())
    }

    /// An id made from the path alone, for a file that has none of its own.
    pub(super) fn stand_in(&self, file: &LiveFile) -> Result<Guid> {
        let path = composed(&file.path);
        for counter in 0.. {
            let guid = Guid::named("path", &counted(&path, counter));
            let guid = match self.rules.id_format {
                IdFormat::Uid => Guid::from_godot(u128::from_be_bytes(*guid.as_bytes()) as u64),
                _ => guid,
            };
            if self.is_free(guid)? {
                return Ok(guid);
            }
        }
        Ok(Guid::random())
    }
}

/// The GUIDs that a file may be given, without end. It takes the first that is not in use.
pub(crate) fn candidates(
    mint: Mint,
    namespace: Option<Guid>,
    path: &AssetPath,
    content: Fingerprint,
) -> impl Iterator<Item = Guid> + use<> {
    let name = match mint {
        Mint::Random => None,
        Mint::Path => Some(composed(path)),
        Mint::Content => Some(format!("{}\0{}\0{}", composed(path), content.size, content.hash)),
    };
    let namespace = namespace.unwrap_or(MINTED);
    (0..).map(move |counter| {
        name.as_ref().map_or_else(Guid::random, |name| namespace.derive(counted(name, counter).as_bytes()))
    })
}

/// NFC, because macOS may hand out another form of the same name.
fn composed(path: &AssetPath) -> String {
    use unicode_normalization::UnicodeNormalization;
    if path.as_str().is_ascii() { path.to_string() } else { path.as_str().nfc().collect() }
}

fn counted(name: &str, counter: u32) -> std::borrow::Cow<'_, str> {
    if counter == 0 { name.into() } else { format!("{name}\0{counter}").into() }
}
