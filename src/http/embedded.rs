//! The asset browser's files, embedded in the binary. They hold nothing of the project, so they
//! need no token.

use axum::Router;
use axum::http::header;
use axum::routing::get;

/// Only our own files may run or style the page, and text can never be assigned as markup.
const CONTENT_SECURITY_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; \
    img-src 'self' blob: data:; media-src blob:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
    require-trusted-types-for 'script'; trusted-types 'none'";

macro_rules! embed {
    ($($name:literal,)*) => { &[$((concat!("/", $name), include_str!(concat!("page/", $name)))),*] };
}

const FILES: &[(&str, &str)] = embed![
    "icon.svg",
    "index.html",
    "inspector/chips.js",
    "inspector/facts.js",
    "inspector/fields.js",
    "inspector/index.js",
    "inspector/labels.js",
    "inspector/neighbors.js",
    "inspector/preview.js",
    "inspector/settings.js",
    "lib/api.js",
    "lib/clipboard.js",
    "lib/dom.js",
    "lib/findings.js",
    "lib/format.js",
    "lib/icons.js",
    "lib/live.js",
    "lib/loader.js",
    "lib/pace.js",
    "lib/problems.js",
    "lib/query.js",
    "lib/questions.js",
    "lib/route.js",
    "lib/selection.js",
    "lib/squarify.js",
    "lib/token.js",
    "lib/viewport.js",
    "main.js",
    "parts/asset-list.js",
    "parts/controls.js",
    "parts/edit-dialog.js",
    "parts/edits.js",
    "parts/folder-tree.js",
    "parts/growing-list.js",
    "parts/notices.js",
    "parts/shortcuts.js",
    "parts/sidebar.js",
    "parts/sign-in.js",
    "parts/status-bar.js",
    "parts/theme.js",
    "parts/thumbnail.js",
    "parts/top-bar.js",
    "styles/controls.css",
    "styles/diagrams.css",
    "styles/edits.css",
    "styles/frame.css",
    "styles/inspector.css",
    "styles/lists.css",
    "styles/theme.css",
    "views/assets.js",
    "views/duplicates.js",
    "views/graph-tree.js",
    "views/graph.js",
    "views/index.js",
    "views/problems.js",
    "views/sizes.js",
    "views/unused.js",
];

pub(super) fn router() -> Router {
    FILES.iter().fold(Router::new(), |router, &(path, text)| {
        let media_type = match path.rsplit_once('.') {
            Some((_, "js")) => "text/javascript; charset=utf-8",
            Some((_, "css")) => "text/css; charset=utf-8",
            Some((_, "svg")) => "image/svg+xml",
            _ => "text/html; charset=utf-8",
        };
        let headers = [
            (header::CONTENT_TYPE, media_type),
            (header::CONTENT_SECURITY_POLICY, CONTENT_SECURITY_POLICY),
            (header::REFERRER_POLICY, "no-referrer"),
        ];
        router.route(path.strip_suffix("index.html").unwrap_or(path), get((headers, text)))
    })
}
