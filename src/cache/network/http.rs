//! A team cache on any server that stores what is PUT and returns it on GET.

use std::sync::{Arc, OnceLock};

use percent_encoding::percent_decode_str;
use url::Url;

use super::address::{basic_authorization, object_name, parse_url};
use super::client::{Client, Refusal};
use crate::cache::remote::{CHECK_ADDRESS, Failure, Remote, TimeLimit, variable};
use crate::cache::shelf::Shelf;
use crate::model::{Hash, Result};

pub(in crate::cache) struct Server {
    /// Without user name or password.
    base: Url,
    authorization: Option<String>,
    limit: TimeLimit,
    /// Made on first use: a sync with nothing to cook should not read certificates.
    client: OnceLock<Result<Client, Failure>>,
}

impl Server {
    pub fn new(url: &str, limit: TimeLimit) -> Result<Self> {
        let mut base = parse_url("the team cache's address", url)?;
        let authorization = if base.username().is_empty() && base.password().is_none() {
            variable("ASSETDB_CACHE_TOKEN").map(|token| format!("Bearer {token}"))
        } else {
            let login = format!("{}:{}", base.username(), base.password().unwrap_or_default());
            Some(basic_authorization(&percent_decode_str(&login).collect::<Vec<_>>()))
        };
        // These fail only for a URL without a host, which no http URL is.
        let _ = (base.set_username(""), base.set_password(None));
        base.set_fragment(None);
        Ok(Self { base, authorization, limit, client: OnceLock::new() })
    }

    fn client(&self) -> Result<&Client, Failure> {
        let client = self.client.get_or_init(|| Client::new(&self.base, self.limit, self.authorization.clone(), None));
        client.as_ref().map_err(Failure::clone)
    }

    fn url(&self, shelf: Shelf, key: Hash) -> Url {
        let mut url = self.base.clone();
        url.set_path(&format!("{}/{}", self.base.path().trim_end_matches('/'), object_name(shelf, key)));
        url
    }
}

impl Remote for Server {
    fn name(&self) -> String {
        self.base[..url::Position::AfterPath].to_owned()
    }

    fn get(&self, shelf: Shelf, key: Hash) -> Result<Option<Vec<u8>>, Failure> {
        self.client()?.get(&self.url(shelf, key), remedy)
    }

    fn put(&self, shelf: Shelf, key: Hash, entry: &Arc<Vec<u8>>) -> Result<(), Failure> {
        self.client()?.put(&self.url(shelf, key), entry, remedy)
    }
}

fn remedy(refusal: &Refusal) -> String {
    let remedy = match refusal.status.as_u16() {
        300..=399 => "No redirect is followed: put the final address in --cache or ASSETDB_CACHE.",
        401 | 403 => "Check the token in ASSETDB_CACHE_TOKEN, or the user:password@ in the address.",
        405 | 501 => "Let the server take GET and PUT at this address (dav_methods in nginx).",
        507 => "Delete old entries from the server.",
        _ => CHECK_ADDRESS,
    };
    remedy.to_owned()
}
