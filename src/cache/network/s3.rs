//! A team cache in any S3-compatible store: `s3://BUCKET/PREFIX?endpoint=URL&region=NAME&addressing_style=STYLE`.
//!
//! A setting comes from the address, the environment or the AWS profile, in that order. Without
//! keys, requests are anonymous: no metadata service is ever asked.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use percent_encoding::percent_decode_str;
use rusty_s3::{Bucket, Credentials, S3Action, UrlStyle};

use super::address::{object_name, parse_url};
use super::aws_profile::Profile;
use super::client::{Client, Refusal};
use super::roots::CaFile;
use crate::cache::remote::{CHECK_ADDRESS, Failure, Remote, TimeLimit, variable};
use crate::cache::shelf::Shelf;
use crate::model::{Error, Hash, Result};

/// Long enough to forgive a clock that is somewhat wrong.
const SIGNATURE_LIFETIME: Duration = Duration::from_secs(15 * 60);
const KEYS: &str = "AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY";

pub(in crate::cache) struct S3 {
    address: Address,
    limit: TimeLimit,
    /// Made on first use: a sync with nothing to cook should read neither profiles nor certificates.
    session: OnceLock<Result<Session, Failure>>,
}

impl S3 {
    pub fn new(url: &str, limit: TimeLimit) -> Result<Self> {
        let address = Address::parse(url)?;
        // A mistake in the address or the environment is wrong usage; one in the profile gives a warning later.
        address.bucket(&Profile::default())?;
        Ok(Self { address, limit, session: OnceLock::new() })
    }

    fn session(&self) -> Result<&Session, Failure> {
        self.session.get_or_init(|| Session::new(&self.address, self.limit)).as_ref().map_err(Failure::clone)
    }

    fn object(&self, shelf: Shelf, key: Hash) -> String {
        format!("{}{}", self.address.prefix, object_name(shelf, key))
    }
}

impl Remote for S3 {
    fn name(&self) -> String {
        format!("s3://{}/{}", self.address.bucket_name, self.address.prefix)
    }

    fn get(&self, shelf: Shelf, key: Hash) -> Result<Option<Vec<u8>>, Failure> {
        let (session, object) = (self.session()?, self.object(shelf, key));
        let url = session.bucket.get_object(session.credentials.as_ref(), &object).sign(SIGNATURE_LIFETIME);
        let permissions = "s3:GetObject, and s3:ListBucket, without which an absent entry is refused too";
        session.client.get(&url, |refusal| session.remedy(refusal, permissions))
    }

    fn put(&self, shelf: Shelf, key: Hash, entry: &Arc<Vec<u8>>) -> Result<(), Failure> {
        let (session, object) = (self.session()?, self.object(shelf, key));
        let url = session.bucket.put_object(session.credentials.as_ref(), &object).sign(SIGNATURE_LIFETIME);
        session.client.put(&url, entry, |refusal| session.remedy(refusal, "s3:PutObject"))
    }
}

/// What the URL and the environment say.
struct Address {
    bucket_name: String,
    /// Empty, or ending in a slash.
    prefix: String,
    region: Option<String>,
    endpoint: Option<String>,
    addressing_style: Option<String>,
}

impl Address {
    fn parse(url: &str) -> Result<Self> {
        let url = parse_url("the team cache's address", url)?;
        if !url.username().is_empty() || url.password().is_some() {
            return Err(Error::invalid(format!("an s3:// address must not hold keys; set {KEYS} instead")));
        }
        let (Some(bucket_name), None) = (url.host_str(), url.port()) else {
            return Err(Error::invalid(
                "an s3:// address starts with a bucket, as in s3://BUCKET/PREFIX?endpoint=http://HOST:PORT",
            ));
        };
        let mut options: HashMap<_, _> = url.query_pairs().into_owned().collect();
        let mut option =
            |name, variables: &[&str]| options.remove(name).or_else(|| variables.iter().copied().find_map(variable));
        let region = option("region", &["AWS_REGION", "AWS_DEFAULT_REGION"]);
        let endpoint = option("endpoint", &["AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL"]);
        let addressing_style = option("addressing_style", &[]);
        if !options.is_empty() {
            return Err(Error::invalid(
                "an s3:// address takes only the parameters `endpoint`, `region` and `addressing_style`",
            ));
        }
        let path = percent_decode_str(url.path()).decode_utf8_lossy();
        let prefix = path.split('/').filter(|name| !name.is_empty()).flat_map(|name| [name, "/"]).collect();
        Ok(Self { bucket_name: bucket_name.to_owned(), prefix, region, endpoint, addressing_style })
    }

    /// The bucket, with `profile` filling in what is not set here.
    fn bucket(&self, profile: &Profile) -> Result<Bucket> {
        let region = self.region.clone().or_else(|| profile.get("region")).unwrap_or_else(|| "us-east-1".to_owned());
        let endpoint = self.endpoint.clone().or_else(|| profile.get("endpoint_url"));
        let style = match self.addressing_style.clone().or_else(|| profile.get("s3.addressing_style")).as_deref() {
            Some("virtual") => UrlStyle::VirtualHost,
            Some("path") => UrlStyle::Path,
            // Amazon's certificate does not cover a bucket with a dot in its name.
            Some("auto") | None if endpoint.is_some() || self.bucket_name.contains('.') => UrlStyle::Path,
            Some("auto") | None => UrlStyle::VirtualHost,
            Some(_) => return Err(Error::invalid("`addressing_style` must be `virtual`, `path` or `auto`")),
        };
        let endpoint = endpoint.unwrap_or_else(|| format!("https://s3.{region}.amazonaws.com"));
        let endpoint = parse_url("the S3 endpoint", &endpoint)?;
        let is_ip_address = matches!(endpoint.host(), Some(url::Host::Ipv4(_) | url::Host::Ipv6(_)));
        let style = match style {
            UrlStyle::VirtualHost if is_ip_address && self.addressing_style.is_some() => {
                return Err(Error::invalid("`addressing_style=virtual` needs an endpoint with a host name"));
            }
            // The profile's style was meant for some other store.
            _ if is_ip_address => UrlStyle::Path,
            style => style,
        };
        Bucket::new(endpoint, style, self.bucket_name.clone(), region)
            .map_err(|error| Error::invalid(format!("the S3 endpoint must be an http:// or https:// URL: {error}")))
    }
}

/// All that requests need, once the profile has been read.
struct Session {
    bucket: Bucket,
    credentials: Option<Credentials>,
    client: Client,
}

impl Session {
    fn new(address: &Address, limit: TimeLimit) -> Result<Self, Failure> {
        let profile = Profile::load();
        let bucket = address.bucket(&profile).map_err(|error| {
            Failure::lasting(error, "Check region, endpoint_url and addressing_style in the AWS config file.")
        })?;
        let credentials = credentials_from(variable).or_else(|| {
            let mut sections = profile.sections.iter();
            sections.find_map(|section| credentials_from(|name| section.get(&name.to_ascii_lowercase()).cloned()))
        });
        let ca_bundle = CaFile::from_variable("AWS_CA_BUNDLE")
            .or_else(|| Some(CaFile { setting: "The AWS profile's ca_bundle", path: profile.get("ca_bundle")? }));
        let client = Client::new(bucket.base_url(), limit, None, ca_bundle)?;
        Ok(Self { bucket, credentials, client })
    }

    /// What to change after `refusal` of a request that needs `permissions`.
    fn remedy(&self, refusal: &Refusal, permissions: &str) -> String {
        if let Some(region) = refusal.region.as_deref().filter(|&region| region != self.bucket.region()) {
            return format!("Put region={region} in the address, or leave it out there and set AWS_REGION={region}.");
        }
        match (refusal.status.as_u16(), refusal.code.as_deref().unwrap_or_default()) {
            (_, "SecondLevelDomainForbidden" | "PathStyleDomainForbidden" | "VirtualHostDomainRequired") => {
                "Put addressing_style=virtual in the address.".to_owned()
            }
            (_, "NoSuchBucket") => "Check the bucket, endpoint and addressing_style in the address.".to_owned(),
            (300..=399, _) | (_, "AuthorizationQueryParametersError" | "AuthorizationHeaderMalformed") => {
                format!(
                    "Check the endpoint, and the region in the address or AWS_REGION; {} was used.",
                    self.bucket.region()
                )
            }
            (401 | 403, _) if self.credentials.is_none() => {
                format!("Set {KEYS}, or AWS_PROFILE: no keys were found, so the request was anonymous.")
            }
            (_, "ExpiredToken" | "InvalidToken") => "Renew the keys and their AWS_SESSION_TOKEN.".to_owned(),
            (_, "RequestTimeTooSkewed") => "Set this machine's clock.".to_owned(),
            (_, "AccessDenied") => format!("Grant these keys {permissions}."),
            (401 | 403, _) => format!("Check {KEYS}, or the keys of the profile in AWS_PROFILE."),
            _ => CHECK_ADDRESS.to_owned(),
        }
    }
}

/// The environment and the profile use the same three names, apart from their case.
fn credentials_from(value_of: impl Fn(&str) -> Option<String>) -> Option<Credentials> {
    let (key, secret) = (value_of("AWS_ACCESS_KEY_ID")?, value_of("AWS_SECRET_ACCESS_KEY")?);
    Some(match value_of("AWS_SESSION_TOKEN") {
        Some(token) => Credentials::new_with_token(key, secret, token),
        None => Credentials::new(key, secret),
    })
}
