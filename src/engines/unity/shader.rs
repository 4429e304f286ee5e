//! ShaderLab and HLSL: includes by path, and other shaders by name.

use crate::documents::code::{Comments, Token, tokens};
use crate::engines::spans::with_span;
use crate::model::{AssetPath, Guid, PathHint, Reference, Scan, text};

pub(crate) fn scan_shader(file: &[u8], scan: &mut Scan) {
    let file = &text::with_line_feeds(file);
    let text = text::decode_lines(file);
    let (mut recent, mut conditions) = ([Token::Mark(b';'); 3], 0u32);
    for (token, line) in tokens(&text, Comments::Slashes) {
        let [earliest, earlier, previous] = recent;
        let is_dependency = matches!(earliest, Token::Word(keyword) if keyword.eq_ignore_ascii_case("dependency"));
        match (previous, token) {
            // `Dependency "AddPassShader" = "Hidden/Terrain"`
            (Token::Mark(b'='), Token::Text(name)) if is_dependency => scan.refer(by_name(name).on_line(line)),
            (Token::Mark(b'#'), Token::Word("if" | "ifdef" | "ifndef")) => conditions += 1,
            (Token::Mark(b'#'), Token::Word("endif")) => conditions = conditions.saturating_sub(1),
            (Token::Word(keyword), Token::Text(value)) => match keyword.to_ascii_lowercase().as_str() {
                "shader" => scan.aliases.push(Guid::named("shader", value)),
                "fallback" => scan.refer(by_name(value).on_line(line)),
                "usepass" => scan.refer(by_name(value.rsplit_once('/').map_or(value, |(name, _)| name)).on_line(line)),
                "include" | "include_with_pragmas" => {
                    scan.refer(with_span(include(value, conditions > 0), value, file).on_line(line));
                }
                _ => {}
            },
            _ => {}
        }
        recent = [earlier, previous, token];
    }
}

/// The name of a shader graph: the path in its settings, then its file's name.
pub(super) fn graph_name(path: &AssetPath, scan: &Scan) -> Option<Guid> {
    let stem = path.file_name().strip_suffix(".shadergraph")?;
    let prefix = scan.name_prefix.as_deref().unwrap_or("Shader Graphs");
    Some(Guid::named("shader", format!("{prefix}/{stem}").trim_start_matches('/')))
}

/// Optional, because most names are those of shaders that come with Unity.
fn by_name(name: &str) -> Reference {
    Reference { written: name.to_owned(), ..Reference::to_guid(Guid::named("shader", name)) }.optional()
}

fn include(path: &str, is_conditional: bool) -> Reference {
    // A bare name may be one of Unity's own files, and `Packages/…` may not be in the checkout.
    let is_in_project = ["Assets/", "./", "../"].iter().any(|start| path.starts_with(start));
    let (beside, from_root) = (PathHint::Beside(path.to_owned()), PathHint::Root(path.to_owned()));
    let hints = if path.starts_with("Assets/") { vec![from_root, beside] } else { vec![beside, from_root] };
    Reference { required: is_in_project && !is_conditional, ..Reference::to_path(path, hints).input() }
}
