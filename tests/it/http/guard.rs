//! Who is let in, and how much they may send.

use serde_json::json;

use super::client::{Client, Reply, serve};
use super::{STEEL, game};

/// The method and path of every operation in the OpenAPI document.
fn operations(client: &Client) -> Vec<(String, String)> {
    let document = client.get("openapi.json").json();
    let paths = document["paths"].as_object().unwrap().iter();
    paths
        .flat_map(|(path, item)| {
            item.as_object().unwrap().keys().map(|method| (method.to_uppercase(), path.replace("{guid}", STEEL)))
        })
        .collect()
}

#[test]
fn no_route_answers_without_the_token() {
    let project = game();
    let (_server, client) = serve(&project);
    let mut routes = operations(&client);
    assert!(routes.len() > 30);
    routes.push(("GET".to_owned(), "/api/v1/nowhere".to_owned()));
    routes.push(("GET".to_owned(), format!("/api/v1/health?token={}", client.token)));

    let (cut_short, other_scheme) = (format!("Bearer {}", &client.token[..63]), format!("Basic {}", client.token));
    for (method, path) in &routes {
        for offered in ["", "Bearer", "Bearer wrong", &cut_short, &other_scheme] {
            let reply = client.request(method, path, &[("Authorization", offered)], "");
            assert_eq!(reply.failure(), "401 unauthorized", "{method} {path} with `{offered}`");
        }
    }
}

#[test]
fn the_page_needs_no_token_and_holds_none() {
    let project = game();
    let (_server, client) = serve(&project);

    let page = client.request("GET", "/", &[("Authorization", "")], "");

    assert_eq!(page.status, 200);
    assert!(page.header("content-security-policy").unwrap().starts_with("default-src 'none'"));
    assert!(page.text().contains("main.js") && !page.text().contains(&client.token));
}

#[test]
fn a_foreign_host_header_is_refused_even_with_the_token() {
    let project = game();
    let (_server, client) = serve(&project);

    for host in [
        "",
        "game.example",
        "localhost.game.example:80",
        "127.0.0.1.game.example",
        "game.example@localhost",
        "192.0.2.1",
    ] {
        for path in ["health", "/"] {
            assert_eq!(client.request("GET", path, &[("Host", host)], "").failure(), "403 forbidden", "{host}");
        }
    }
    for host in ["localhost:9", "LOCALHOST", "[::1]:7420"] {
        assert_eq!(client.request("GET", "health", &[("Host", host)], "").status, 200, "{host}");
    }
}

#[test]
fn a_page_from_another_origin_changes_nothing() {
    let project = game();
    let (_server, client) = serve(&project);
    let label_from = |origin: &str| {
        let headers = [("Origin", origin), ("Content-Type", "application/json")];
        client.request("POST", &format!("assets/{STEEL}/labels"), &headers, r#"{"add": ["x"]}"#)
    };

    for origin in ["https://game.example", "null", "http://127.0.0.1:1", &format!("http://{}.example", client.address)]
    {
        let reply = label_from(origin);
        assert_eq!(reply.failure(), "403 forbidden", "{origin}");
        assert_eq!(reply.header("access-control-allow-origin"), None);
    }
    assert_eq!(client.get(&format!("assets/{STEEL}")).json()["labels"], json!([]));
    assert_eq!(label_from(&format!("http://{}", client.address)).json()["labels"], json!(["x"]));
}

#[test]
fn an_origin_with_another_scheme_is_foreign() {
    let project = game();
    let (_server, client) = serve(&project);
    let status = |scheme: &str, forwarded: &str| {
        let origin = format!("{scheme}://{}", client.address);
        client.request("GET", "health", &[("Origin", &origin), ("X-Forwarded-Proto", forwarded)], "").status
    };

    assert_eq!([status("http", ""), status("https", "")], [200, 403]);
    assert_eq!([status("http", "https"), status("https", "https")], [403, 200]);
}

#[test]
fn a_long_body_is_refused_whether_or_not_its_length_is_declared() {
    let project = game();
    let (_server, client) = serve(&project);

    let declared = client.request("POST", "assets", &[("Content-Length", "1048577")], "");
    assert_eq!(declared.failure(), "413 too-large");

    let head = format!("Host: localhost\r\nAuthorization: Bearer {}\r\nContent-Type: application/json", client.token);
    let chunk = " ".repeat(0x10_0001);
    let request = format!(
        "POST /api/v1/assets HTTP/1.1\r\n{head}\r\nConnection: close\r\nTransfer-Encoding: chunked\r\n\r\n100001\r\n{chunk}"
    );
    assert_eq!(Reply::read(client.write(&request)).failure(), "413 too-large");
}

#[test]
fn every_mistake_gets_the_one_error_shape() {
    let project = game();
    let (_server, client) = serve(&project);

    for path in [
        "assets?limit=-1",
        "assets?offset=99999999999999999999",
        "assets?sort=colour",
        "assets/%ff",
        "search?q=type:nonsense",
        "problems?code=nonsense",
        "events?since=yesterday",
        "why",
        "impact?base=HEAD",
        &format!("assets/{STEEL}/neighbors?direction=up"),
        &format!("assets/{STEEL}/artifact?variant=nonsense"),
    ] {
        assert_eq!(client.get(path).failure(), "400 invalid", "{path}");
    }
    assert_eq!(client.get("nowhere").failure(), "404 not-found");
    assert_eq!(client.request("DELETE", "health", &[], "").failure(), "405 invalid");
    assert_eq!(client.request("POST", "mv", &[], "{}").failure(), "415 invalid");
    assert_eq!(client.request("POST", "mv", &[("Content-Type", "application/json")], "{").failure(), "400 invalid");
    assert_eq!(client.send("POST", "rm", json!({ "assets": [STEEL], "dryrun": true })).failure(), "400 invalid");

    let misspelt = client.get("assets/Assets%2FHero%2Fstel.png");
    assert_eq!(misspelt.failure(), "404 not-found");
    assert!(misspelt.text().contains(r#""suggestions":["Assets/Hero/steel.png""#));
}

#[test]
fn the_openapi_document_names_only_routes_and_shapes_that_exist() {
    let project = game();
    let (_server, client) = serve(&project);

    for (method, path) in operations(&client) {
        let status = Reply::head(&mut client.open(&method, &path, &[], "")).status;
        assert!([200, 400, 415].contains(&status), "{method} {path}: {status}");
    }
    let document = client.get("openapi.json");
    let schemas = &document.json()["components"]["schemas"];
    for reference in document.text().split("#/components/schemas/").skip(1) {
        let name = reference.split('"').next().unwrap();
        assert!(schemas[name].is_object(), "{name}");
    }
    // Shapes are filed by name, so one of the same name could stand in for another unnoticed.
    let described =
        |body: &serde_json::Value| schemas[body["$ref"].as_str().unwrap().rsplit('/').next().unwrap()].to_string();
    assert!(described(&schemas["Edited"]["properties"]["steps"]["items"]).contains("detail"));
    let why = &document.json()["paths"]["/api/v1/why"]["get"]["responses"]["200"]["content"]["application/json"];
    assert!(described(&why["schema"]["items"]).contains("line"));
}
