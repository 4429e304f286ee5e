//! What an extension usually means, for files that no other handler takes.

use crate::model::AssetType;

const TYPES: &[(AssetType, &[&str])] = &[
    (
        AssetType::Texture,
        &[
            "png", "jpg", "jpeg", "tga", "bmp", "gif", "webp", "tif", "tiff", "hdr", "exr", "dds", "ktx", "ktx2",
            "basis", "astc", "pvr", "psd", "psb", "xcf", "kra", "svg", "ase", "aseprite", "ico", "icns", "avif", "qoi",
        ],
    ),
    (
        AssetType::Model,
        &[
            "gltf", "glb", "obj", "fbx", "dae", "blend", "3ds", "max", "ma", "mb", "c4d", "ply", "stl", "abc", "usd",
            "usda", "usdc", "usdz", "vox", "vrm", "mesh",
        ],
    ),
    (AssetType::Material, &["mat", "material", "mtl", "mtlx", "gmat", "zmat"]),
    (AssetType::Audio, &["wav", "ogg", "oga", "mp3", "flac", "aif", "aiff", "opus", "m4a", "aac", "xm", "s3m", "mid"]),
    (
        AssetType::Shader,
        &[
            "glsl",
            "vert",
            "frag",
            "comp",
            "geom",
            "tesc",
            "tese",
            "wgsl",
            "hlsl",
            "hlsli",
            "fx",
            "metal",
            "slang",
            "spv",
            "shader",
            "cginc",
            "glslinc",
            "compute",
            "raytrace",
            "gdshader",
            "gdshaderinc",
        ],
    ),
    (AssetType::Font, &["ttf", "otf", "ttc", "otc", "woff", "woff2", "fnt", "bdf", "pfb"]),
    (AssetType::Map, &["ldtk", "ldtkl", "map"]),
    (AssetType::Scene, &["scene", "scn", "gscene", "zescene", "level", "unity", "tscn", "escn"]),
    (AssetType::Prefab, &["prefab", "gprefab", "entity"]),
    (
        AssetType::Script,
        &[
            "cs", "gd", "lua", "luau", "py", "js", "mjs", "ts", "jslib", "jspre", "rs", "rhai", "wren", "nut", "as",
            "c", "cc", "cpp", "h", "hpp", "m", "mm", "java", "kt", "swift", "rb", "sh", "ps1", "bat", "cxx", "hxx",
            "inl", "go", "zig", "odin", "jai", "nim", "hx", "dart", "jsx", "coffee", "gml", "rpy", "jl", "hs", "pas",
            "scala", "moon", "tl", "fnl", "lisp", "scm", "clj", "rkt", "janet",
        ],
    ),
    (
        AssetType::Data,
        &[
            "json", "json5", "jsonc", "yaml", "yml", "ron", "toml", "xml", "csv", "tsv", "ini", "cfg", "txt", "bin",
            "bytes", "dat", "data", "asset", "anim", "po", "db", "sqlite",
        ],
    ),
];

/// The type of a file with this extension, which is in lower case.
pub(crate) fn asset_type(extension: &str) -> AssetType {
    TYPES.iter().find(|(_, extensions)| extensions.contains(&extension)).map_or(AssetType::Other, |&(found, _)| found)
}
