//! A team cache in any S3-compatible store: `s3://BUCKET/PREFIX?endpoint=URL&region=NAME`.
//!
//! Keys come from the environment or the standard credentials file. With neither, requests are
//! anonymous: no metadata service is ever asked.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use percent_encoding::percent_decode_str;
use rusty_s3::{Bucket, Credentials, S3Action, UrlStyle};

use super::Shelf;
use super::http::{Client, object_name, parse_url};
use super::remote::{Failure, Remote, TimeLimit, variable};
use crate::model::{Error, Hash, Result};

/// Long enough to forgive a clock that is somewhat wrong.
const SIGNATURE_LIFETIME: Duration = Duration::from_secs(15 * 60);

pub(super) struct S3 {
    bucket: Bucket,
    /// Empty, or ending in a slash.
    prefix: String,
    credentials: OnceLock<Option<Credentials>>,
    client: Client,
}

impl S3 {
    pub fn new(url: &str, limit: TimeLimit) -> Result<Self> {
        let url = parse_url("the team cache's address", url)?;
        if !url.username().is_empty() || url.password().is_some() {
            return Err(Error::invalid(
                "an s3:// address must not hold keys; set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY instead",
            ));
        }
        let name = url.host_str().filter(|_| url.port().is_none()).ok_or_else(|| {
            Error::invalid("an s3:// address starts with a bucket, as in s3://BUCKET/PREFIX?endpoint=http://HOST:PORT")
        })?;
        let mut options: HashMap<_, _> = url.query_pairs().into_owned().collect();
        let mut option =
            |name, variables: [&str; 2]| options.remove(name).or_else(|| variables.into_iter().find_map(variable));
        let region = option("region", ["AWS_REGION", "AWS_DEFAULT_REGION"]).unwrap_or_else(|| "us-east-1".to_owned());
        let endpoint = option("endpoint", ["AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL"]);
        if !options.is_empty() {
            return Err(Error::invalid("an s3:// address takes only the parameters `endpoint` and `region`"));
        }

        // Amazon's certificate does not cover a bucket with a dot in its name.
        let style = if endpoint.is_some() || name.contains('.') { UrlStyle::Path } else { UrlStyle::VirtualHost };
        let endpoint = endpoint.unwrap_or_else(|| format!("https://s3.{region}.amazonaws.com"));
        let bucket = Bucket::new(parse_url("the S3 endpoint", &endpoint)?, style, name.to_owned(), region)
            .map_err(|error| Error::invalid(format!("the S3 endpoint must be an http:// or https:// URL: {error}")))?;
        let path = percent_decode_str(url.path()).decode_utf8_lossy();
        let prefix = path.split('/').filter(|name| !name.is_empty()).flat_map(|name| [name, "/"]).collect();
        let client = Client::new(bucket.base_url(), limit, None);
        Ok(Self { bucket, prefix, credentials: OnceLock::new(), client })
    }

    fn credentials(&self) -> Option<&Credentials> {
        self.credentials.get_or_init(|| credentials_from(variable).or_else(credentials_in_file)).as_ref()
    }

    fn object(&self, shelf: Shelf, key: Hash) -> String {
        format!("{}{}", self.prefix, object_name(shelf, key))
    }

    /// A refusal of an anonymous request most likely means that the user meant to give keys.
    fn explain(&self, failure: Failure) -> Failure {
        match failure {
            Failure::Lasting(cause) if self.credentials().is_none() => Failure::Lasting(format!(
                "{cause}; no keys were found in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY or the credentials file"
            )),
            other => other,
        }
    }
}

impl Remote for S3 {
    fn name(&self) -> String {
        format!("s3://{}/{}", self.bucket.name(), self.prefix)
    }

    fn get(&self, shelf: Shelf, key: Hash) -> Result<Option<Vec<u8>>, Failure> {
        let url = self.bucket.get_object(self.credentials(), &self.object(shelf, key)).sign(SIGNATURE_LIFETIME);
        self.client.get(&url).map_err(|failure| self.explain(failure))
    }

    fn put(&self, shelf: Shelf, key: Hash, entry: &Arc<Vec<u8>>) -> Result<(), Failure> {
        let url = self.bucket.put_object(self.credentials(), &self.object(shelf, key)).sign(SIGNATURE_LIFETIME);
        self.client.put(&url, entry).map_err(|failure| self.explain(failure))
    }
}

/// The environment and the credentials file use the same three names, apart from their case.
fn credentials_from(value_of: impl Fn(&str) -> Option<String>) -> Option<Credentials> {
    let (key, secret) = (value_of("AWS_ACCESS_KEY_ID")?, value_of("AWS_SECRET_ACCESS_KEY")?);
    Some(match value_of("AWS_SESSION_TOKEN") {
        Some(token) => Credentials::new_with_token(key, secret, token),
        None => Credentials::new(key, secret),
    })
}

fn credentials_in_file() -> Option<Credentials> {
    let path = variable("AWS_SHARED_CREDENTIALS_FILE")
        .map(PathBuf::from)
        .or_else(|| Some(std::env::home_dir()?.join(".aws").join("credentials")))?;
    let bytes = std::fs::read(path).ok()?;
    let text = crate::model::text::decode(&bytes);
    let heading = format!("[{}]", variable("AWS_PROFILE").as_deref().unwrap_or("default"));
    credentials_from(|name| {
        let lines = text.lines().map(str::trim);
        let profile = lines.skip_while(|line| !line.starts_with(&heading)).skip(1);
        profile
            .take_while(|line| !line.starts_with('['))
            .filter_map(|line| line.split_once('='))
            .find(|(key, _)| key.trim().eq_ignore_ascii_case(name))
            .map(|(_, value)| value.trim().to_owned())
    })
}
