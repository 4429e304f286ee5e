//! Reaching the cache through a proxy. The mock stands in for it, and never looks a name up.

use super::mock::{MockServer, Reply};
use super::servers::{NGINX_LOGIN, Server};
use super::{COOKED, assert_shares, sync};
use crate::packs::game::game;

const CACHE: &str = "http://cache.test:8080/game";

#[test]
fn an_http_cache_works_through_a_proxy_that_allows_no_tunnel() {
    let proxy = MockServer::start(|request, _| match request.method.as_str() {
        "CONNECT" => Reply::Status(403, ""),
        _ => Reply::Faithfully,
    });
    let (address, other) = (format!("http://me:p%40ss@{}", proxy.address), MockServer::healthy());
    let socks = format!("socks5://{}", other.address);
    let environment = [
        ("http_proxy", address.as_str()),
        ("HTTPS_PROXY", &other.address),
        ("ALL_PROXY", &socks),
        ("no_proxy", "che.test, 10.0.0.0/8"),
        ("ASSETDB_CACHE_TOKEN", "token"),
    ];
    assert_shares(CACHE, CACHE, &environment);
    assert!(other.requests().is_empty());
    for request in proxy.requests() {
        assert!(request.target.starts_with("http://cache.test:8080/game/"), "{request:?}");
        assert_eq!(request.host.as_deref(), Some("cache.test:8080"));
        assert_eq!(request.proxy_authorization.as_deref(), Some("Basic bWU6cEBzcw=="));
        assert_eq!(request.authorization.as_deref(), Some("Bearer token"));
    }
}

#[test]
#[ignore = "needs nginx and openssl"]
fn an_https_cache_is_reached_through_a_tunnel_that_hides_its_login() {
    let server = Server::nginx(true);
    let port = server.port;
    let (proxy, other) = (MockServer::start(move |_, _| Reply::Tunnel(port)), MockServer::healthy());
    let (url, certificate) = (format!("https://{NGINX_LOGIN}@cache.test/cache"), server.dir.path().join("cert.pem"));
    let environment = [
        ("HTTPS_PROXY", proxy.address.as_str()),
        ("http_proxy", &other.address),
        ("ALL_PROXY", &other.address),
        ("SSL_CERT_FILE", certificate.to_str().unwrap()),
    ];
    assert_shares(&url, &url, &environment);
    assert!(other.requests().is_empty());
    assert!(
        proxy.requests().iter().all(|request| request.target == "cache.test:443" && request.authorization.is_none())
    );
}

#[test]
fn trouble_with_a_proxy_names_its_variable_but_never_its_password() {
    let proxy = MockServer::start(|_, _| Reply::Status(407, ""));
    for (url, variable, scheme, cause) in [
        (CACHE, "http_proxy", "http", "407"),
        ("https://cache.test/game", "https_proxy", "http", "407"),
        (CACHE, "all_proxy", "socks5", "SOCKS"),
        (CACHE, "http_proxy", "gopher", "not the address of a proxy"),
    ] {
        let outcome = sync(&game(), url, &[(variable, &format!("{scheme}://me:hush@{}", proxy.address))]);
        for expected in [cause, variable, "no_proxy"] {
            outcome.assert_warned_once((COOKED, 0), expected);
        }
        assert!(!outcome.stdout.contains("hush") && !outcome.stderr.contains("hush"), "{outcome:?}");
    }
}
