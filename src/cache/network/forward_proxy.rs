//! Sends `http://` requests to a proxy as curl does, with the whole URL in the request line.
//!
//! ureq would ask for a CONNECT tunnel, which proxies commonly allow only to port 443. So the
//! request is addressed to the proxy itself, and its first line is completed as it is sent.

use ureq::config::ConfigBuilder;
use ureq::typestate::AgentScope;
use ureq::unversioned::resolver::DefaultResolver;
use ureq::unversioned::transport::{Buffers, ConnectionDetails, Connector, DefaultConnector, NextTimeout, Transport};
use ureq::{Agent, Error, Proxy, ProxyProtocol, RequestBuilder};
use url::{Position, Url};

use super::address::basic_authorization;

pub(super) struct ForwardProxy {
    /// `SCHEME://HOST:PORT` of the proxy.
    origin: String,
    authorization: Option<String>,
    /// The host of the cache, with its port if it has one.
    target: String,
}

impl ForwardProxy {
    pub fn new(proxy: &Proxy, target: &Url) -> Self {
        let scheme = if proxy.protocol() == ProxyProtocol::Https { "https" } else { "http" };
        let login = proxy.username().map(|user| format!("{user}:{}", proxy.password().unwrap_or_default()));
        Self {
            origin: format!("{scheme}://{}:{}", proxy.host(), proxy.port()),
            authorization: login.map(|login| basic_authorization(login.as_bytes())),
            target: target[Position::BeforeHost..Position::AfterPort].to_owned(),
        }
    }

    /// An agent that makes one connection for each request, so a request line is always a connection's first.
    pub fn agent(&self, config: ConfigBuilder<AgentScope>) -> Agent {
        let config = config.proxy(None).max_idle_connections(0).max_idle_connections_per_host(0).build();
        let connector = DefaultConnector::new().chain(AbsoluteFormConnector(format!("http://{}", self.target)));
        Agent::with_parts(config, connector, DefaultResolver::default())
    }

    /// What to ask the agent for in place of `url`.
    pub fn url_for(&self, url: &Url) -> String {
        format!("{}{}", self.origin, &url[Position::BeforePath..])
    }

    pub fn add_headers<B>(&self, request: RequestBuilder<B>) -> RequestBuilder<B> {
        let request = request.header("host", &self.target).header("connection", "close");
        match &self.authorization {
            Some(value) => request.header("proxy-authorization", value),
            None => request,
        }
    }
}

/// Wraps each new connection in an [`AbsoluteForm`] with this origin.
#[derive(Debug)]
struct AbsoluteFormConnector(String);

impl<In: Transport> Connector<In> for AbsoluteFormConnector {
    type Out = AbsoluteForm<In>;

    fn connect(&self, _: &ConnectionDetails, chained: Option<In>) -> Result<Option<Self::Out>, Error> {
        Ok(chained.map(|inner| AbsoluteForm { inner, origin: Some(self.0.clone()) }))
    }
}

/// A connection that turns `GET /path` into `GET http://host/path`.
#[derive(Debug)]
struct AbsoluteForm<T> {
    inner: T,
    /// `None` once the request line has been sent.
    origin: Option<String>,
}

impl<T: Transport> Transport for AbsoluteForm<T> {
    fn transmit_output(&mut self, amount: usize, timeout: NextTimeout) -> Result<(), Error> {
        let Some(origin) = self.origin.take() else { return self.inner.transmit_output(amount, timeout) };
        let output = self.inner.buffers().output();
        let path_start = output[..amount].iter().position(|&byte| byte == b'/').ok_or(Error::ConnectionFailed)?;
        let head = [&output[..path_start], origin.as_bytes(), &output[path_start..amount]].concat();
        output.get_mut(..head.len()).ok_or(Error::ConnectionFailed)?.copy_from_slice(&head);
        self.inner.transmit_output(head.len(), timeout)
    }

    fn buffers(&mut self) -> &mut dyn Buffers {
        self.inner.buffers()
    }

    fn await_input(&mut self, timeout: NextTimeout) -> Result<bool, Error> {
        self.inner.await_input(timeout)
    }

    fn is_open(&mut self) -> bool {
        self.inner.is_open()
    }

    fn is_tls(&self) -> bool {
        self.inner.is_tls()
    }
}
