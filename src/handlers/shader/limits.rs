//! How large and how deep a shader may be. The compilers have few limits of their own.

/// The most text that is read, and the most that it may expand to.
pub(super) const MAX_TEXT: usize = 8 << 20;
/// The most words and signs that glslang is given, since it keeps a large node for each.
pub(super) const MAX_TOKENS: usize = 500_000;
/// For includes, and for macros.
pub(super) const MAX_DEPTH: usize = 64;
pub(super) const MAX_INCLUDES: usize = 10_000;
pub(super) const MAX_BRACKET_DEPTH: usize = 128;

pub(super) const TOO_LARGE: &str = "with its includes and macros it is larger than 8 MiB or 500,000 tokens, \
     or nests too deep\nSplit it, or add include guards.";
pub(super) const TOO_MANY_INCLUDES: &str = "includes nest more than 64 deep, or number more than 10,000\nFlatten them.";
pub(super) const TOO_MANY_BRACKETS: &str = "brackets nest more than 128 deep\nSplit the expression.";
