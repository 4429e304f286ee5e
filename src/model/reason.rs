//! Why an asset that nothing refers to may still be needed.

use super::named_enum;

named_enum! {
    /// Why an asset that no root reaches is not called unused.
    pub enum Reason {
        /// Code uses other code without any reference between the files.
        Script = "script",
        /// Only the editor or the tests load it.
        EditorOnly = "editor-only",
        /// It belongs to an embedded package or an add-on.
        Package = "package",
        /// The build, a tool or a person reads it, as with `link.xml`, a native plug-in or a licence.
        Tooling = "tooling",
        /// A string in a script or a data file may name it.
        NamedInCode = "named-in-code",
        /// The engine's importer may find it by name for a model.
        FoundByImporter = "found-by-importer",
        /// An asset that is set apart needs it, or it shares a GUID with one that is needed.
        NeededBySetApart = "needed-by-set-apart",
        /// It is on the `keep` list.
        Kept = "kept",
        /// A broken reference seems to mean it.
        SuggestedRepair = "suggested-repair",
        /// A string resembles its name or its folder's, with no sign that it is loaded.
        WeakMatch = "weak-match",
    }
}
