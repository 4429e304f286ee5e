//! Pooled connections to one host, with time and size limits.
//!
//! Redirects are never followed, so no request goes anywhere but where the user pointed.

use std::io::{self, Read};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use ureq::http::{Response, StatusCode};
use ureq::tls::TlsConfig;
use ureq::{Agent, Body, RequestBuilder};
use url::Url;

use super::forward_proxy::ForwardProxy;
use super::proxy::Route;
use super::roots::{CaFile, Roots};
use crate::cache::remote::{
    CHECK_ADDRESS, Failure, LARGE_UPLOAD, MAX_ENTRY_SIZE, RAISE_UPLOAD_LIMIT, TimeLimit, WAIT_LONGER, variable,
};
use crate::model::text;

/// The most that is read between looks at the clock.
const CHUNK_SIZE: usize = 64 << 10;
const MAX_ERROR_PAGE: u64 = 16 << 10;
const MAX_IDLE_CONNECTIONS: usize = 64;
/// How long to wait for `100 Continue`, which some servers never send.
const CONTINUE_WAIT: Duration = Duration::from_secs(1);

pub(super) struct Client {
    agent: Agent,
    limit: TimeLimit,
    authorization: Option<String>,
    route: Route,
    forward_proxy: Option<ForwardProxy>,
    certificate_remedy: String,
    /// Cleared once the server has rejected the `Expect` header.
    sends_expect: AtomicBool,
}

impl Client {
    /// Reads the proxy variables and, if TLS is needed, the certificates. `aws_bundle` adds to those.
    pub fn new(
        host: &Url,
        limit: TimeLimit,
        authorization: Option<String>,
        aws_bundle: Option<CaFile>,
    ) -> Result<Self, Failure> {
        let route = Route::to(host, variable)?;
        let roots =
            if host.scheme() == "https" || route.needs_tls() { Roots::load(aws_bundle)? } else { Roots::none() };
        #[expect(deprecated, reason = "ring lacks post-quantum key exchange, but is far lighter to build than aws-lc")]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let tls = TlsConfig::builder().unversioned_rustls_crypto_provider(provider).root_certs(roots.certificates);

        let wait = limit.for_transfer(0);
        let config = Agent::config_builder()
            .tls_config(tls.build())
            .user_agent(concat!("assetdb/", env!("CARGO_PKG_VERSION")))
            .http_status_as_error(false)
            .max_redirects(0)
            .max_idle_connections(MAX_IDLE_CONNECTIONS)
            .max_idle_connections_per_host(MAX_IDLE_CONNECTIONS)
            // A limit on the lookup costs a thread for each request.
            .timeout_resolve(if matches!(route, Route::Loopback) { None } else { Some(wait) })
            .timeout_connect(Some(wait))
            .timeout_await_100(Some(CONTINUE_WAIT.min(wait / 2)))
            .timeout_recv_response(Some(wait))
            .timeout_per_read(Some(wait))
            .timeout_per_write(Some(wait));
        let (agent, forward_proxy) = match route.proxy() {
            Some(proxy) if host.scheme() == "http" => {
                let forward_proxy = ForwardProxy::new(proxy, host);
                (forward_proxy.agent(config), Some(forward_proxy))
            }
            tunnel => (config.proxy(tunnel.cloned()).build().new_agent(), None),
        };
        let sends_expect = AtomicBool::new(true);
        Ok(Self { agent, limit, authorization, route, forward_proxy, certificate_remedy: roots.remedy, sends_expect })
    }

    /// Downloads an entry. If the server refuses, `remedy` says what to change.
    pub fn get(&self, url: &Url, remedy: impl Fn(&Refusal) -> String) -> Result<Option<Vec<u8>>, Failure> {
        let response = self.request(Agent::get, url).call().map_err(|error| self.failure(error))?;
        if response.status() == StatusCode::OK {
            return self.download(response.into_body()).map(Some);
        }
        let refusal = Refusal::read(response);
        if refusal.status == StatusCode::NOT_FOUND && refusal.code.as_deref() != Some("NoSuchBucket") {
            return Ok(None);
        }
        Err(self.refused(&refusal, remedy(&refusal)))
    }

    /// Uploads an entry. If the server refuses, `remedy` says what to change.
    pub fn put(&self, url: &Url, entry: &[u8], remedy: impl Fn(&Refusal) -> String) -> Result<(), Failure> {
        let allowed = Some(self.limit.for_transfer(entry.len() as u64));
        let mut request = self.request(Agent::put, url).config().timeout_send_body(allowed).build();
        let is_large = entry.len() > LARGE_UPLOAD;
        // This lets the server refuse before the body is sent.
        let sends_expect = is_large && self.sends_expect.load(Relaxed);
        if sends_expect {
            request = request.header("expect", "100-continue");
        }
        let response = match request.content_type("application/octet-stream").send(entry) {
            Ok(response) => response,
            Err(ureq::Error::Io(error)) if is_large && is_hang_up(&error) => {
                return Err(Failure::passing("it hung up during the upload", RAISE_UPLOAD_LIMIT));
            }
            Err(error) => return Err(self.failure(error)),
        };
        if response.status().is_success() {
            read_page(response.into_body());
            return Ok(());
        }
        let refusal = Refusal::read(response);
        if sends_expect && refusal.status == StatusCode::EXPECTATION_FAILED {
            self.sends_expect.store(false, Relaxed);
            return self.put(url, entry, remedy);
        }
        Err(self.refused(&refusal, remedy(&refusal)))
    }

    fn request<B>(&self, method: fn(&Agent, String) -> RequestBuilder<B>, url: &Url) -> RequestBuilder<B> {
        let request = match &self.forward_proxy {
            Some(proxy) => proxy.add_headers(method(&self.agent, proxy.url_for(url))),
            None => method(&self.agent, url.to_string()),
        };
        match &self.authorization {
            Some(value) => request.header("authorization", value),
            None => request,
        }
    }

    fn download(&self, body: Body) -> Result<Vec<u8>, Failure> {
        if body.content_length() > Some(MAX_ENTRY_SIZE) {
            return Err(Failure::TooLarge);
        }
        let (started, mut reader) = (Instant::now(), body.into_reader());
        let (mut entry, mut chunk) = (Vec::new(), vec![0; CHUNK_SIZE]);
        loop {
            match reader.read(&mut chunk).map_err(|error| self.failure(error.into()))? {
                0 => return Ok(entry),
                count => entry.extend_from_slice(&chunk[..count]),
            }
            if entry.len() as u64 > MAX_ENTRY_SIZE {
                return Err(Failure::lasting("it sends without end", CHECK_ADDRESS));
            }
            if started.elapsed() > self.limit.for_transfer(entry.len() as u64) {
                return Err(Failure::timed_out());
            }
        }
    }

    fn refused(&self, refusal: &Refusal, remedy: String) -> Failure {
        let cause = match &refusal.code {
            Some(code) => format!("it answered {}, {code}", refusal.status),
            None => format!("it answered {}", refusal.status),
        };
        let remedy = if refusal.status == StatusCode::PROXY_AUTHENTICATION_REQUIRED {
            self.route.remedy()
        } else if self.forward_proxy.is_some() && refusal.code.is_none() {
            // The answer may be the proxy's own.
            format!("{remedy} {}", self.route.remedy())
        } else {
            remedy
        };
        match (refusal.status.as_u16(), refusal.code.as_deref()) {
            (413, _) | (_, Some("EntityTooLarge")) => Failure::TooLarge,
            (408 | 429 | 500 | 502..=504, _) | (_, Some("RequestTimeout")) => Failure::passing(cause, remedy),
            _ => Failure::lasting(cause, remedy),
        }
    }

    fn failure(&self, error: ureq::Error) -> Failure {
        use ureq::Error::{ConnectProxyFailed, ConnectionFailed, HostNotFound, Io, Protocol, Rustls, Timeout, Tls};
        match error {
            // A firewall that drops packets looks like this.
            Timeout(ureq::Timeout::Resolve | ureq::Timeout::Connect) => {
                Failure::TimedOut { remedy: format!("{} {WAIT_LONGER}", self.route.remedy()) }
            }
            Timeout(_) => Failure::timed_out(),
            Rustls(error) => self.tls_failure(&error),
            Io(error) => match error.get_ref().and_then(|inner| inner.downcast_ref()) {
                Some(error) => self.tls_failure(error),
                None => Failure::passing(error, self.route.remedy()),
            },
            ConnectionFailed | Protocol(_) => Failure::passing("the connection failed", self.route.remedy()),
            HostNotFound | Tls(_) | ConnectProxyFailed(_) => Failure::lasting(error, self.route.remedy()),
            // Other errors may quote the URL, with its signature.
            _ => Failure::lasting("the request could not be made", CHECK_ADDRESS),
        }
    }

    fn tls_failure(&self, error: &rustls::Error) -> Failure {
        use rustls::CertificateError::{
            Expired, ExpiredContext, NotValidForName, NotValidForNameContext, NotValidYet, NotValidYetContext,
        };
        let rustls::Error::InvalidCertificate(fault) = error else {
            return Failure::passing(error, format!("Check that the server speaks https. {}", self.route.remedy()));
        };
        let remedy = match fault {
            NotValidForName | NotValidForNameContext { .. } => {
                "In --cache or ASSETDB_CACHE, use a host name that the certificate lists."
            }
            Expired | ExpiredContext { .. } | NotValidYet | NotValidYetContext { .. } => {
                "Check this machine's clock, or renew the server's certificate."
            }
            _ => &self.certificate_remedy,
        };
        Failure::lasting(error, remedy)
    }
}

/// What may be repeated of an error response. The rest is dropped: an S3 error page quotes the access key.
pub(super) struct Refusal {
    pub status: StatusCode,
    /// S3's name for the error.
    pub code: Option<String>,
    /// Where S3 says that the bucket is.
    pub region: Option<String>,
}

impl Refusal {
    fn read(response: Response<Body>) -> Self {
        let (head, body) = response.into_parts();
        let page = read_page(body);
        let page = text::decode(&page);
        let element = |name: &str| Some(page.split_once(&format!("<{name}>"))?.1.split_once("</")?.0);
        let region_header = head.headers.get("x-amz-bucket-region").and_then(|value| value.to_str().ok());
        let region = region_header.or_else(|| element("Region"));
        Self { status: head.status, code: element("Code").and_then(plain_name), region: region.and_then(plain_name) }
    }
}

/// `text`, if it is a short name that is safe to print.
fn plain_name(text: &str) -> Option<String> {
    let is_plain = text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
    (is_plain && (1..=64).contains(&text.len())).then(|| text.to_owned())
}

/// Reads as much of a short body as arrives, which frees the connection for reuse.
fn read_page(body: Body) -> Vec<u8> {
    let mut page = Vec::new();
    let _ = body.into_reader().take(MAX_ERROR_PAGE).read_to_end(&mut page);
    page
}

fn is_hang_up(error: &io::Error) -> bool {
    use io::ErrorKind::{BrokenPipe, ConnectionAborted, ConnectionReset, UnexpectedEof};
    matches!(error.kind(), BrokenPipe | ConnectionAborted | ConnectionReset | UnexpectedEof)
}
