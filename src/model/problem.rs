//! What is wrong with one file. Problems are data: the other assets go on.

use std::fmt;

use super::named_enum;

named_enum! {
    /// How much a [`Problem`] matters.
    pub enum Severity {
        /// Worth a look.
        Warning = "warning",
        /// Makes `sync` and `check` exit with 1.
        Error = "error",
    }
}

named_enum! {
    /// The kind of a [`Problem`].
    pub enum ProblemCode {
        /// A sidecar cannot be understood.
        BadSidecar = "bad-sidecar",
        /// A file has no sidecar.
        MissingSidecar = "missing-sidecar",
        /// A sidecar has no file.
        OrphanSidecar = "orphan-sidecar",
        /// Two files claim one GUID.
        DuplicateGuid = "duplicate-guid",
        /// A reference leads nowhere.
        MissingReference = "missing-reference",
        /// A reference works only where file names ignore case.
        WrongCase = "wrong-case",
        /// Two names differ only by case or Unicode form.
        NameCollision = "name-collision",
        /// A name cannot exist on every system.
        BadName = "bad-name",
        /// A setting has a value that its handler refuses.
        BadSetting = "bad-setting",
        /// A file is a Git LFS pointer, not its content.
        LfsPointer = "lfs-pointer",
        /// A file or folder cannot be read.
        Unreadable = "unreadable",
        /// A file uses something that this program cannot handle.
        Unsupported = "unsupported",
        /// A file cannot be cooked.
        ImportFailed = "import-failed",
        /// `AssetRegistry.ron` disagrees with the tree.
        StaleRegistry = "stale-registry",
        /// A reference leads into a package that is not in the checkout.
        ExternalReference = "external-reference",
        /// A Unity pointer names an object that its file no longer has.
        MissingObject = "missing-object",
        /// A Unity component has no script.
        MissingScript = "missing-script",
        /// A Unity prefab instance overrides an object that its prefab no longer has.
        StaleOverride = "stale-override",
        /// A Godot reference has an id that no file has, and works only by its path.
        StaleUid = "stale-uid",
        /// A Godot reference has a path that is not that of the file with its id.
        StalePath = "stale-path",
        /// A texture is cooked in a way that does not suit one of its users.
        ConflictingUse = "conflicting-use",
        /// A file may deserve a GUID that a sync gave to another, or that has lost its file.
        UncertainIdentity = "uncertain-identity",
        /// An asset breaks one of the `[[policies]]` of `Assets.toml`, or a policy cannot be checked.
        Policy = "policy",
    }
}

impl ProblemCode {
    /// The severity in `sync`.
    pub fn severity(self) -> Severity {
        match self {
            Self::BadSidecar | Self::DuplicateGuid | Self::BadSetting | Self::Unreadable | Self::ImportFailed => {
                Severity::Error
            }
            _ => Severity::Warning,
        }
    }

    /// The severity in `check`, unless the project sets another.
    pub(crate) fn check_severity(self) -> Severity {
        match self {
            Self::OrphanSidecar | Self::Unsupported | Self::LfsPointer | Self::ExternalReference => Severity::Warning,
            Self::StaleOverride | Self::StaleUid | Self::StalePath => Severity::Warning,
            Self::ConflictingUse => Severity::Warning,
            _ => Severity::Error,
        }
    }

    /// Whether `check` leaves it out, unless the project or the caller asks for it.
    pub(crate) fn is_off_by_default(self) -> bool {
        self == Self::StaleOverride
    }
}

/// Something wrong with one file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[non_exhaustive]
pub struct Problem {
    /// The file, from the project root. Text, because it may be a name that no asset can have.
    pub path: String,
    /// The line, from 1, where one is known.
    pub line: Option<u32>,
    /// The kind of problem.
    pub code: ProblemCode,
    /// How much it matters.
    pub severity: Severity,
    /// The cause on the first line; then what was kept, and the remedy.
    pub message: String,
    /// For a problem about a reference or a GUID, that reference or GUID as it is written. For a policy, its name.
    pub target: Option<String>,
}

#[cfg(feature = "catalog")]
impl Problem {
    pub(crate) fn new(code: ProblemCode, path: impl fmt::Display, message: impl Into<String>) -> Self {
        Self {
            path: path.to_string(),
            line: None,
            code,
            severity: code.severity(),
            message: message.into(),
            target: None,
        }
    }

    pub(crate) fn about(self, target: impl Into<String>) -> Self {
        Self { target: Some(target.into()), ..self }
    }

    pub(crate) fn with_severity(self, severity: Severity) -> Self {
        Self { severity, ..self }
    }

    pub(crate) fn at(self, line: Option<u32>) -> Self {
        Self { line, ..self }
    }
}

impl fmt::Display for Problem {
    /// `path:line: cause`, with the further lines of the message indented.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let message = self.message.replace('\n', "\n  ");
        match self.line {
            Some(line) => write!(f, "{}:{line}: {message}", self.path),
            // A compiler's message starts with a file and a line of its own.
            None if message.starts_with(&format!("{}:", self.path)) => f.write_str(&message),
            None => write!(f, "{}: {message}", self.path),
        }
    }
}
