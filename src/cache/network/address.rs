//! What the addresses of HTTP servers and S3 buckets have in common.

use base64::prelude::{BASE64_STANDARD, Engine};
use url::Url;

use crate::cache::shelf::Shelf;
use crate::model::{Error, Hash, Result};

/// Entries lie side by side, since many WebDAV servers make no folders on a PUT.
pub(super) fn object_name(shelf: Shelf, key: Hash) -> String {
    format!("{key}.{}", shelf.name())
}

/// Parses a URL without ever quoting it, since it may hold a password.
pub(super) fn parse_url(what: &str, text: &str) -> Result<Url> {
    Url::parse(text).map_err(|error| Error::invalid(format!("{what} is not a valid URL: {error}")))
}

/// The header value for `user:password`.
pub(super) fn basic_authorization(login: &[u8]) -> String {
    format!("Basic {}", BASE64_STANDARD.encode(login))
}
