//! Which proxy, if any, leads to a host. The variables are read as curl reads them.

use std::net::IpAddr;

use ipnet::IpNet;
use ureq::{Proxy, ProxyProtocol};
use url::{Host, Url};

use crate::cache::remote::{CHECK_ADDRESS, Failure};

/// How a host is reached, and which variable decided it.
pub(super) enum Route {
    Loopback,
    /// No proxy is set; `variable` would name one.
    Direct {
        variable: &'static str,
    },
    /// The host is listed in `variable`.
    Exempt {
        variable: &'static str,
    },
    Proxied {
        variable: &'static str,
        proxy: Proxy,
    },
}

impl Route {
    pub fn to(url: &Url, value_of: impl Fn(&str) -> Option<String>) -> Result<Self, Failure> {
        let Some(host) = url.host().filter(|host| !is_loopback(host)) else { return Ok(Self::Loopback) };
        let first_set = |names: &[&'static str]| names.iter().find_map(|&name| Some((name, value_of(name)?)));
        let names = match url.scheme() {
            "https" => ["https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY"],
            // curl skips HTTP_PROXY for the sake of CGI programs, which this is not.
            _ => ["http_proxy", "HTTP_PROXY", "all_proxy", "ALL_PROXY"],
        };
        let Some((variable, address)) = first_set(&names) else { return Ok(Self::Direct { variable: names[0] }) };
        if let Some((variable, list)) = first_set(&["no_proxy", "NO_PROXY"])
            && is_listed(&host, &list)
        {
            return Ok(Self::Exempt { variable });
        }
        // The value is never quoted, since it may hold a password.
        let cause = match Proxy::new(&address) {
            Ok(proxy) if matches!(proxy.protocol(), ProxyProtocol::Http | ProxyProtocol::Https) => {
                return Ok(Self::Proxied { variable, proxy });
            }
            Ok(_) => format!("{variable} names a SOCKS proxy, which is not supported"),
            Err(_) => format!("{variable} is not the address of a proxy"),
        };
        Err(Failure::lasting(cause, format!("Set {} to http://HOST:PORT, or add {host} to no_proxy.", names[0])))
    }

    pub fn proxy(&self) -> Option<&Proxy> {
        match self {
            Self::Proxied { proxy, .. } => Some(proxy),
            _ => None,
        }
    }

    /// Whether the proxy itself is reached over TLS.
    pub fn needs_tls(&self) -> bool {
        self.proxy().is_some_and(|proxy| proxy.protocol() == ProxyProtocol::Https)
    }

    /// What to change when the host cannot be reached this way.
    pub fn remedy(&self) -> String {
        match self {
            Self::Loopback => CHECK_ADDRESS.to_owned(),
            Self::Direct { variable } => format!("{CHECK_ADDRESS} If it needs a proxy, set {variable}."),
            Self::Exempt { variable } => format!("{CHECK_ADDRESS} If it needs the proxy, take it out of {variable}."),
            Self::Proxied { variable, .. } => {
                format!("Check the proxy and its user:password@ in {variable}, or add the cache's host to no_proxy.")
            }
        }
    }
}

fn is_loopback(host: &Host<&str>) -> bool {
    match host {
        Host::Ipv4(address) => address.is_loopback(),
        Host::Ipv6(address) => address.is_loopback(),
        Host::Domain(name) => is_in_domain(name, "localhost"),
    }
}

/// Whether `list`, the value of `no_proxy`, covers `host`.
fn is_listed(host: &Host<&str>, list: &str) -> bool {
    let list = list.to_ascii_lowercase();
    let mut entries = list.split([',', ' ', '\t']).filter(|entry| !entry.is_empty());
    entries.any(|entry| match (entry.strip_suffix('*'), host) {
        (Some(prefix), _) => host.to_string().starts_with(prefix),
        (None, Host::Ipv4(address)) => is_in_network(IpAddr::from(*address), entry),
        (None, Host::Ipv6(address)) => is_in_network(IpAddr::from(*address), entry),
        (None, Host::Domain(name)) => is_in_domain(name, entry.trim_start_matches('*').trim_matches('.')),
    })
}

fn is_in_domain(name: &str, domain: &str) -> bool {
    let subdomain = name.trim_end_matches('.').strip_suffix(domain);
    subdomain.is_some_and(|subdomain| subdomain.is_empty() || subdomain.ends_with('.'))
}

/// `network` is one address, or a range such as `10.0.0.0/8`.
fn is_in_network(address: IpAddr, network: &str) -> bool {
    match network.parse::<IpNet>() {
        Ok(range) => range.contains(&address),
        Err(_) => network.trim_matches(['[', ']']).parse() == Ok(address),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The variable whose proxy is chosen. Nothing is contacted.
    fn chosen(url: &str, environment: &[(&str, &str)]) -> Option<&'static str> {
        let value_of =
            |name: &str| environment.iter().find(|(key, _)| *key == name).map(|(_, value)| value.to_string());
        match Route::to(&url.parse().unwrap(), value_of).unwrap() {
            Route::Proxied { variable, .. } => Some(variable),
            _ => None,
        }
    }

    #[test]
    fn a_proxy_for_one_scheme_is_never_used_for_the_other() {
        for (scheme, names, expected) in [
            ("http", &["https_proxy", "HTTPS_PROXY"][..], None),
            ("https", &["http_proxy", "HTTP_PROXY"], None),
            ("http", &["ALL_PROXY", "HTTP_PROXY", "http_proxy"], Some("http_proxy")),
            ("https", &["all_proxy", "HTTPS_PROXY"], Some("HTTPS_PROXY")),
            ("https", &["ALL_PROXY", "all_proxy", "http_proxy"], Some("all_proxy")),
        ] {
            let environment: Vec<_> = names.iter().map(|&name| (name, "proxy.test:3128")).collect();
            assert_eq!(chosen(&format!("{scheme}://cache.test"), &environment), expected, "{scheme} {names:?}");
        }
    }

    #[test]
    fn no_proxy_covers_domains_and_networks_but_not_lookalikes() {
        for (host, list, is_exempt) in [
            ("cache.studio.test", "*", true),
            ("cache.studio.test:8080", "other.test, STUDIO.test", true),
            ("studio.test", ".studio.test", true),
            ("cache.studio.test.", "a.test studio.test.", true),
            ("cache.studio.test", "*.studio.test", true),
            ("mystudio.test", "studio.test", false),
            ("studio.test", "cache.studio.test,,.", false),
            ("192.0.2.7", "192.0.2.0/24", true),
            ("192.0.2.7", "192.0.2.7", true),
            ("192.0.2.7", "192.0.*", true),
            ("192.0.2.7", "192.0.2.128/25,2.7,192.0.2.0/99,::/0", false),
            ("[2001:db8::1]", "2001:DB8::/32", true),
            ("[2001:db8::1]", "[2001:db8:0::1]", true),
            ("bucket.localhost", "", true),
            ("127.0.0.2", "", true),
        ] {
            let environment = [("all_proxy", "proxy.test:3128"), ("no_proxy", list), ("NO_PROXY", "*")];
            assert_eq!(chosen(&format!("http://{host}"), &environment).is_none(), is_exempt, "{host} in {list}");
        }
    }
}
