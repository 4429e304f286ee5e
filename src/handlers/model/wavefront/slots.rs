//! What each texture statement of an MTL is for.

use crate::handlers::model::material::Slot;
use crate::handlers::model::roles::Usage;
use crate::model::text::decode_fragment;

/// The slot that the statement `keyword` fills, and what is read from its image if that can be told.
pub(super) fn of_keyword(keyword: &[u8]) -> (Slot, Option<Usage>) {
    let keyword = decode_fragment(keyword).to_ascii_lowercase();
    let other = |name: &str| Slot::Other(name.to_owned());
    let (slot, usage) = match keyword.trim_start_matches("map_") {
        "kd" => (Slot::Color, Usage::Color),
        "ke" => (Slot::Emissive, Usage::Color),
        "ka" => (other("ambient"), Usage::Color),
        "ks" => (other("specular"), Usage::Color),
        "tf" => (other("tf"), Usage::Color),
        "norm" | "normal" | "kn" => (Slot::Normal, Usage::Normal),
        "d" | "tr" => (Slot::Opacity, Usage::Mask),
        "decal" => (other("decal"), Usage::Mask),
        "ao" => (Slot::Occlusion, Usage::Data),
        "ns" => (other("shininess"), Usage::Data),
        "pr" => (other("roughness"), Usage::Data),
        "pm" => (other("metallic"), Usage::Data),
        "disp" => (other("displacement"), Usage::Data),
        // A `bump` is heights by the specification, and a normal map from Blender. Both are linear.
        name @ ("bump" | "pc" | "pcr" | "aniso" | "anisor" | "orm" | "rma") => (other(name), Usage::Data),
        // An environment by the specification, and a metallic map from Blender.
        "refl" => return (other("reflection"), None),
        name => return (other(name), None),
    };
    (slot, Some(usage))
}
