//! The identity of an asset, and the ways engines spell it.

use std::fmt;
use std::str::FromStr;

use uuid::Uuid;

use super::Error;

/// Names made by [`Guid::named`] live here, apart from any project's minted GUIDs.
const NAMES: Uuid = Uuid::from_u128(0x5d1f_6a0e_83c4_4b7a_9e52_c07b_31d8_f4a6);
/// Godot writes ids with `a` to `y`, then `0` to `8`.
const GODOT_BASE: u64 = 34;
const GODOT_LETTERS: u8 = 25;

/// How an engine writes ids.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum IdFormat {
    /// With hyphens.
    Uuid,
    /// As 32 hex digits.
    Hex,
    /// As `uid://…`. Such ids have 63 bits, and several spellings each.
    Uid,
}

/// The 128-bit identity of an asset. It survives every move, rename and edit.
///
/// A Godot `uid://` is a GUID whose upper 64 bits are zero.
///
/// ```
/// use assetdb::Guid;
///
/// let guid: Guid = "0906F4EBC3F0431BBCEA132C88AB0C3F".parse()?;
/// assert_eq!(guid.to_string(), "0906f4eb-c3f0-431b-bcea-132c88ab0c3f");
/// # Ok::<(), assetdb::Error>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Guid([u8; 16]);

impl Guid {
    /// The GUID with these bytes, in the order in which they are written.
    pub const fn from_bytes(bytes: [u8; 16]) -> Self {
        Self(bytes)
    }

    /// The bytes, in the order in which they are written.
    pub const fn as_bytes(&self) -> &[u8; 16] {
        &self.0
    }

    /// Whether every bit is zero. No asset has this GUID.
    pub fn is_nil(self) -> bool {
        self.0 == [0; 16]
    }

    /// The GUID of a part of this asset: UUIDv5 of `kind/name` with this GUID as the namespace.
    ///
    /// `ordinal` counts earlier parts with the same kind and name; from 1 up it is appended
    /// after a NUL byte.
    pub fn sub_asset(self, kind: &str, name: &str, ordinal: u32) -> Self {
        let text = match ordinal {
            0 => format!("{kind}/{name}"),
            _ => format!("{kind}/{name}\0{ordinal}"),
        };
        self.derive(text.as_bytes())
    }

    /// A GUID that stands for a name, such as a class or an assembly, so that references by name
    /// resolve like any other. See `Scan::aliases`.
    pub fn named(kind: &str, name: &str) -> Self {
        Self(NAMES.into_bytes()).sub_asset(kind, name, 0)
    }

    /// UUIDv5 of `name`, with this GUID as the namespace.
    pub(crate) fn derive(self, name: &[u8]) -> Self {
        Self(Uuid::new_v5(&Uuid::from_bytes(self.0), name).into_bytes())
    }

    /// Parses hex digits alone, with or without hyphens: the forms found inside documents.
    pub(crate) fn from_hex(text: &[u8]) -> Option<Self> {
        matches!(text.len(), 32 | 36).then(|| Uuid::try_parse_ascii(text).ok())?.map(|uuid| Self(uuid.into_bytes()))
    }

    /// The GUID for a Godot resource id. Godot keeps 63 bits.
    pub(crate) fn from_godot(id: u64) -> Self {
        Self(u128::from(id & (u64::MAX >> 1)).to_be_bytes())
    }

    /// Parses `uid://…`. Overflow wraps, as it does in Godot, so hand-typed ids compare equal.
    pub(crate) fn from_uid(text: &str) -> Option<Self> {
        let digits = text.strip_prefix("uid://").filter(|rest| !rest.is_empty())?;
        let id = digits.bytes().try_fold(0u64, |id, byte| {
            let digit = match byte {
                b'a'..=b'z' => byte - b'a',
                b'0'..=b'9' => byte - b'0' + GODOT_LETTERS,
                _ => return None,
            };
            Some(id.wrapping_mul(GODOT_BASE).wrapping_add(digit.into()))
        })?;
        Some(Self::from_godot(id))
    }
}

#[cfg(feature = "catalog")]
impl Guid {
    /// A new random GUID.
    pub fn random() -> Self {
        Self(Uuid::new_v4().into_bytes())
    }

    /// The alias that every asset of an engine's type has, such as `AnimationClip`. Case is ignored.
    pub(crate) fn of_engine_type(name: &str) -> Self {
        Self::named("type", &super::fold(name))
    }

    /// The alias that every asset has whose type is the script with this GUID.
    pub(crate) fn of_script_type(script: Self) -> Self {
        script.derive(b"type")
    }

    /// This GUID in an engine's own notation.
    pub(crate) fn spelled(self, format: IdFormat) -> String {
        match (format, u64::try_from(u128::from_be_bytes(self.0))) {
            (IdFormat::Hex, _) => Uuid::from_bytes(self.0).simple().to_string(),
            (IdFormat::Uid, Ok(mut id)) => {
                let mut digits = Vec::new();
                while id > 0 || digits.is_empty() {
                    let digit = (id % GODOT_BASE) as u8;
                    digits.push(char::from(match digit.checked_sub(GODOT_LETTERS) {
                        None => b'a' + digit,
                        Some(number) => b'0' + number,
                    }));
                    id /= GODOT_BASE;
                }
                "uid://".chars().chain(digits.into_iter().rev()).collect()
            }
            _ => self.to_string(),
        }
    }
}

impl FromStr for Guid {
    type Err = Error;

    /// Accepts any letter case, with or without hyphens or braces, and `uid://…`.
    fn from_str(text: &str) -> Result<Self, Error> {
        let bare = text.trim().trim_start_matches('{').trim_end_matches('}');
        Self::from_hex(bare.as_bytes())
            .or_else(|| Self::from_uid(bare))
            .ok_or_else(|| Error::invalid(format!("`{text}` is not a GUID: expected 32 hex digits")))
    }
}

impl fmt::Display for Guid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(Uuid::from_bytes(self.0).hyphenated().encode_lower(&mut Uuid::encode_buffer()))
    }
}

impl fmt::Debug for Guid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl serde::Serialize for Guid {
    fn serialize<S: serde::Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        if to.is_human_readable() { to.collect_str(self) } else { self.0.serialize(to) }
    }
}

impl<'de> serde::Deserialize<'de> for Guid {
    fn deserialize<D: serde::Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        if from.is_human_readable() {
            String::deserialize(from)?.parse().map_err(serde::de::Error::custom)
        } else {
            <[u8; 16]>::deserialize(from).map(Self)
        }
    }
}
