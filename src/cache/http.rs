//! A team cache behind HTTP GET and PUT, and the client that S3 shares with it.
//!
//! Redirects are never followed, so no request goes anywhere but where the user pointed.

use std::io::Read;
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use percent_encoding::percent_decode_str;
use ureq::http::{Response, StatusCode};
use ureq::tls::{PemItem, RootCerts, TlsConfig};
use ureq::{Agent, Body, Proxy, RequestBuilder};
use url::{Host, Url};

use super::Shelf;
use super::remote::{Failure, MAX_ENTRY_SIZE, Remote, TimeLimit, variable};
use crate::model::{Error, Hash, Result};

/// The most that is read between looks at the clock.
const CHUNK_SIZE: usize = 64 << 10;
const MAX_ERROR_PAGE: u64 = 4 << 10;
const MAX_IDLE_CONNECTIONS: usize = 64;

/// Entries lie side by side, since many WebDAV servers make no folders on a PUT.
pub(super) fn object_name(shelf: Shelf, key: Hash) -> String {
    format!("{key}.{}", shelf.name())
}

/// Parses a URL without ever quoting it, since it may hold a password.
pub(super) fn parse_url(what: &str, text: &str) -> Result<Url> {
    Url::parse(text).map_err(|error| Error::invalid(format!("{what} is not a valid URL: {error}")))
}

/// Any server that stores what is PUT and returns it on GET.
pub(super) struct Server {
    /// Without user name or password.
    base: Url,
    client: Client,
}

impl Server {
    pub fn new(url: &str, limit: TimeLimit) -> Result<Self> {
        let mut base = parse_url("the team cache's address", url)?;
        let authorization = if base.username().is_empty() && base.password().is_none() {
            variable("ASSETDB_CACHE_TOKEN").map(|token| format!("Bearer {token}"))
        } else {
            let login = format!("{}:{}", base.username(), base.password().unwrap_or_default());
            Some(format!("Basic {}", base64(&percent_decode_str(&login).collect::<Vec<_>>())))
        };
        // These fail only for a URL without a host, which no http URL is.
        let _ = (base.set_username(""), base.set_password(None));
        base.set_fragment(None);
        Ok(Self { client: Client::new(&base, limit, authorization), base })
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
        self.client.get(&self.url(shelf, key))
    }

    fn put(&self, shelf: Shelf, key: Hash, entry: &Arc<Vec<u8>>) -> Result<(), Failure> {
        self.client.put(&self.url(shelf, key), entry)
    }
}

/// Pooled connections to one host, with time and size limits.
pub(super) struct Client {
    limit: TimeLimit,
    is_loopback: bool,
    authorization: Option<String>,
    /// Made on first use: a sync with nothing to cook should not read certificates.
    agent: OnceLock<Result<Agent, String>>,
}

impl Client {
    pub fn new(host: &Url, limit: TimeLimit, authorization: Option<String>) -> Self {
        let is_loopback = match host.host() {
            Some(Host::Ipv4(address)) => address.is_loopback(),
            Some(Host::Ipv6(address)) => address.is_loopback(),
            name => name == Some(Host::Domain("localhost")),
        };
        Self { limit, is_loopback, authorization, agent: OnceLock::new() }
    }

    pub fn get(&self, url: &Url) -> Result<Option<Vec<u8>>, Failure> {
        let response = self.authorize(self.agent()?.get(url.as_str())).call().map_err(failure)?;
        let status = response.status();
        if status == StatusCode::OK {
            return self.download(response.into_body()).map(Some);
        }
        let code = error_code(response);
        if status == StatusCode::NOT_FOUND && code.as_deref() != Some("NoSuchBucket") {
            return Ok(None);
        }
        Err(refusal(status, code))
    }

    pub fn put(&self, url: &Url, entry: &[u8]) -> Result<(), Failure> {
        let allowed = Some(self.limit.for_transfer(entry.len() as u64));
        let request = self.agent()?.put(url.as_str()).config().timeout_send_body(allowed).build();
        let response = self.authorize(request).content_type("application/octet-stream").send(entry).map_err(failure)?;
        let (status, code) = (response.status(), error_code(response));
        if status.is_success() { Ok(()) } else { Err(refusal(status, code)) }
    }

    fn download(&self, body: Body) -> Result<Vec<u8>, Failure> {
        if body.content_length() > Some(MAX_ENTRY_SIZE) {
            return Err(Failure::TooLarge);
        }
        let (started, mut reader) = (Instant::now(), body.into_reader());
        let (mut entry, mut chunk) = (Vec::new(), vec![0; CHUNK_SIZE]);
        loop {
            match reader.read(&mut chunk).map_err(|error| failure(error.into()))? {
                0 => return Ok(entry),
                count => entry.extend_from_slice(&chunk[..count]),
            }
            if entry.len() as u64 > MAX_ENTRY_SIZE {
                return Err(Failure::Lasting("it sends without end".to_owned()));
            }
            if started.elapsed() > self.limit.for_transfer(entry.len() as u64) {
                return Err(Failure::TimedOut);
            }
        }
    }

    fn authorize<B>(&self, request: RequestBuilder<B>) -> RequestBuilder<B> {
        match &self.authorization {
            Some(value) => request.header("authorization", value),
            None => request,
        }
    }

    fn agent(&self) -> Result<&Agent, Failure> {
        self.agent.get_or_init(|| self.make_agent()).as_ref().map_err(|cause| Failure::Lasting(cause.clone()))
    }

    fn make_agent(&self) -> Result<Agent, String> {
        #[expect(deprecated, reason = "ring lacks post-quantum key exchange, but is far lighter to build than aws-lc")]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let tls = TlsConfig::builder().unversioned_rustls_crypto_provider(provider).root_certs(trusted_roots()?);
        let limit = Some(self.limit.for_transfer(0));
        let config = Agent::config_builder()
            .tls_config(tls.build())
            .proxy(Proxy::try_from_env().filter(|_| !self.is_loopback))
            .user_agent(concat!("assetdb/", env!("CARGO_PKG_VERSION")))
            .http_status_as_error(false)
            .max_redirects(0)
            .max_idle_connections(MAX_IDLE_CONNECTIONS)
            .max_idle_connections_per_host(MAX_IDLE_CONNECTIONS)
            .timeout_resolve(limit.filter(|_| !self.is_loopback))
            .timeout_connect(limit)
            .timeout_recv_response(limit)
            .timeout_per_read(limit)
            .timeout_per_write(limit);
        Ok(config.build().new_agent())
    }
}

/// A studio's own certificate authorities if it names any, else Mozilla's.
fn trusted_roots() -> Result<RootCerts, String> {
    let Some(path) = variable("ASSETDB_CACHE_CA_FILE") else { return Ok(RootCerts::WebPki) };
    let pem = std::fs::read(&path).map_err(|error| format!("cannot read the certificates in {path}: {error}"))?;
    let certificates = ureq::tls::parse_pem(&pem).filter_map(|item| match item {
        Ok(PemItem::Certificate(certificate)) => Some(certificate),
        _ => None,
    });
    Ok(RootCerts::new_with_certs(&certificates.collect::<Vec<_>>()))
}

/// Reads the body, which frees the connection for reuse, and finds S3's name for the error in it.
/// The rest is dropped: an S3 error page quotes the access key.
fn error_code(response: Response<Body>) -> Option<String> {
    let page = response.into_body().into_with_config().limit(MAX_ERROR_PAGE).read_to_string().ok()?;
    let (code, _) = page.split_once("<Code>")?.1.split_once("</Code>")?;
    code.bytes().all(|byte| byte.is_ascii_alphabetic()).then(|| code.to_owned())
}

fn refusal(status: StatusCode, code: Option<String>) -> Failure {
    let cause = format!("it answered {status}{}", code.map(|code| format!(", {code}")).unwrap_or_default());
    match status.as_u16() {
        413 => Failure::TooLarge,
        408 | 429 | 500 | 502..=504 => Failure::Passing(cause),
        _ => Failure::Lasting(cause),
    }
}

fn failure(error: ureq::Error) -> Failure {
    use ureq::Error::{ConnectProxyFailed, ConnectionFailed, HostNotFound, Io, Protocol, Rustls, Timeout, Tls};
    match error {
        Timeout(_) => Failure::TimedOut,
        Io(error) => Failure::Passing(error.to_string()),
        ConnectionFailed | Protocol(_) => Failure::Passing("the connection failed".to_owned()),
        HostNotFound | Tls(_) | Rustls(_) | ConnectProxyFailed(_) => Failure::Lasting(error.to_string()),
        // Other errors may quote the URL, with its signature.
        _ => Failure::Lasting("the request could not be made".to_owned()),
    }
}

fn base64(bytes: &[u8]) -> String {
    const DIGITS: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    let mut text = String::new();
    for group in bytes.chunks(3) {
        let bits = group.iter().zip([16, 8, 0]).fold(0, |bits, (&byte, shift)| bits | usize::from(byte) << shift);
        for (at, shift) in [18, 12, 6, 0].into_iter().enumerate() {
            text.push(if at <= group.len() { char::from(DIGITS[(bits >> shift) & 63]) } else { '=' });
        }
    }
    text
}
