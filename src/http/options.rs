//! Where a server listens, and whom it admits.

use std::io::{self, ErrorKind};
use std::net::{IpAddr, Ipv4Addr, SocketAddr, TcpListener};

use crate::WatchOptions;
use crate::model::{Error, Result};

/// Links stay good from one run to the next for as long as this port is free.
const USUAL_PORT: u16 = 7420;
const MIN_TOKEN_LENGTH: usize = 16;

/// How to start a [`Server`](super::Server). By default it listens on loopback, with a new random token.
#[must_use]
pub struct ServerOptions {
    pub(super) host: IpAddr,
    port: Option<u16>,
    token: Option<String>,
    pub(super) allowed_hosts: Vec<String>,
    pub(super) watch: WatchOptions,
}

impl Default for ServerOptions {
    fn default() -> Self {
        Self::new()
    }
}

impl ServerOptions {
    /// The defaults.
    pub fn new() -> Self {
        Self {
            host: Ipv4Addr::LOCALHOST.into(),
            port: None,
            token: None,
            allowed_hosts: Vec::new(),
            watch: WatchOptions::new(),
        }
    }

    /// Listens on another address. The service has no TLS, so beyond loopback its token and
    /// answers cross the network in the clear.
    pub fn host(self, host: IpAddr) -> Self {
        Self { host, ..self }
    }

    /// Listens on this port and no other; 0 takes any free one. The default is 7420, or any free
    /// port if that is taken.
    pub fn port(self, port: u16) -> Self {
        Self { port: Some(port), ..self }
    }

    /// Uses this token: at least 16 ASCII letters, digits, `-` or `_`.
    pub fn token(self, token: impl Into<String>) -> Self {
        Self { token: Some(token.into()), ..self }
    }

    /// Also accepts this name, given without a port, in the `Host` header.
    pub fn allow_host(mut self, name: impl Into<String>) -> Self {
        self.allowed_hosts.push(name.into());
        self
    }

    /// Watches with these options.
    pub fn watch(self, watch: WatchOptions) -> Self {
        Self { watch, ..self }
    }

    pub(super) fn checked_token(&self) -> Result<Option<String>> {
        let fits_a_link = |byte: u8| byte.is_ascii_alphanumeric() || b"-_".contains(&byte);
        match &self.token {
            Some(token) if token.len() < MIN_TOKEN_LENGTH || !token.bytes().all(fits_a_link) => {
                Err(Error::invalid(format!(
                    "the token must be at least {MIN_TOKEN_LENGTH} ASCII letters, digits, `-` or `_`; leave it out for a random one"
                )))
            }
            token => Ok(token.clone()),
        }
    }

    pub(super) fn listen(&self) -> Result<TcpListener> {
        let address = SocketAddr::new(self.host, self.port.unwrap_or(USUAL_PORT));
        let listener = TcpListener::bind(address).or_else(|error| match (error.kind(), self.port) {
            (ErrorKind::AddrInUse, None) => TcpListener::bind((self.host, 0)),
            (kind @ ErrorKind::AddrInUse, Some(_)) => {
                Err(io::Error::new(kind, "the port is in use; choose another with --port"))
            }
            _ => Err(error),
        });
        listener.map_err(Error::io("listen on", address.to_string()))
    }
}
