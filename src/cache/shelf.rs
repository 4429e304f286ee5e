//! The kinds of entry that a store keeps apart.

/// What kind of thing a key names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shelf {
    /// Artifact files, by full import key.
    Artifacts,
    /// The lists of inputs that cooks asked for, by base key.
    Inputs,
}

impl Shelf {
    pub(super) const ALL: [Self; 2] = [Self::Artifacts, Self::Inputs];

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Artifacts => "artifacts",
            Self::Inputs => "inputs",
        }
    }
}
