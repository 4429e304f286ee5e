//! Finding a bucket: its region, its addressing style, and advice when either is wrong.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::mock::{MockServer, Reply};
use super::{COOKED, command, sync};
use crate::packs::game::game;

const KEYS: [(&str, &str); 2] = [("AWS_ACCESS_KEY_ID", "id"), ("AWS_SECRET_ACCESS_KEY", "secret")];

fn bucket_on(server: &MockServer) -> String {
    format!("s3://studio/cache?endpoint=http://{}", server.address)
}

#[test]
fn the_region_comes_from_the_address_then_the_environment_then_the_config_file() {
    let config = "[default] # everyday\r\nregion = eu-west-1 ; Ireland\r\n# region = commented\r\n\
                  dynamodb =\r\n  region = nested\r\n[profile ci]\r\n  output =\r\n  Region=ap-south-1\r\n\
                  [ci]\r\nregion = no-profile\r\n[sso-session ci]\r\nregion = no-profile\r\n";
    for (parameter, environment, region) in [
        ("", &[][..], "eu-west-1"),
        ("", &[("AWS_PROFILE", "ci")], "ap-south-1"),
        ("", &[("AWS_PROFILE", "absent")], "us-east-1"),
        ("", &[("AWS_DEFAULT_REGION", "us-west-2")], "us-west-2"),
        ("&region=garage", &[("AWS_REGION", "us-west-2")], "garage"),
    ] {
        let (server, project) = (MockServer::healthy(), game());
        project.write("config", config);
        sync(&project, &(bucket_on(&server) + parameter), &[&KEYS, environment].concat()).assert_quiet((COOKED, 0));
        let target = server.requests().pop().unwrap().target;
        assert!(target.contains(&format!("%2F{region}%2Fs3")), "{region}: {target}");
    }
}

#[test]
fn the_bucket_goes_into_the_host_name_when_the_address_or_the_profile_asks() {
    let profile = "[default]\ns3 =\n  addressing_style = virtual\nendpoint_url = http://store.test\n";
    for (parameters, config, expected) in [
        ("", "", "http://store.test/studio/cache/"),
        ("&addressing_style=virtual", "", "http://studio.store.test/cache/"),
        ("", profile, "http://studio.store.test/cache/"),
        ("&addressing_style=path", profile, "http://store.test/studio/cache/"),
    ] {
        let (proxy, project) = (MockServer::healthy(), game());
        project.write("config", config);
        let url = format!("s3://studio/cache?endpoint=http://store.test{parameters}");
        sync(&project, &url, &[("all_proxy", &proxy.address)]).assert_quiet((COOKED, 0));
        let target = proxy.requests().pop().unwrap().target;
        assert!(target.starts_with(expected), "{target}");
    }
}

#[test]
fn a_bad_style_is_wrong_usage_in_the_address_and_a_warning_in_the_profile() {
    let (server, project) = (MockServer::healthy(), game());
    for style in ["sideways", "virtual"] {
        let url = format!("{}&addressing_style={style}", bucket_on(&server));
        command(&project, &["sync", "--cache", &url], &[]).assert().code(2);
    }
    project.write("config", "[default]\ns3 =\n  addressing_style = sideways\n");
    sync(&project, &bucket_on(&server), &[]).assert_warned_once((COOKED, 0), "AWS config file");
}

#[test]
fn each_refusal_names_the_setting_that_would_fix_it() {
    for (status, page, setting) in [
        (400, "<Code>AuthorizationQueryParametersError</Code><Region>eu-west-1</Region>", "AWS_REGION=eu-west-1"),
        (301, "<Code>PermanentRedirect</Code>", "AWS_REGION"),
        (403, "<Code>SecondLevelDomainForbidden</Code>", "addressing_style=virtual"),
        (403, "<Code>AccessDenied</Code><Region>us-east-1</Region>", "s3:ListBucket"),
        (403, "<Code>SignatureDoesNotMatch</Code>", "AWS_SECRET_ACCESS_KEY"),
        (400, "<Code>ExpiredToken</Code>", "AWS_SESSION_TOKEN"),
    ] {
        let server = MockServer::start(move |_, _| Reply::Status(status, page));
        sync(&game(), &bucket_on(&server), &KEYS).assert_warned_once((COOKED, 0), setting);
    }
}

#[test]
fn an_upload_that_s3_timed_out_is_tried_again() {
    let has_timed_out = AtomicBool::new(false);
    let server = MockServer::start(move |request, _| {
        if request.method == "PUT" && !has_timed_out.swap(true, Relaxed) {
            return Reply::Status(400, "<Error><Code>RequestTimeout</Code></Error>");
        }
        Reply::Faithfully
    });
    sync(&game(), &bucket_on(&server), &KEYS).assert_quiet((COOKED, 0));
    sync(&game(), &bucket_on(&server), &KEYS).assert_quiet((0, COOKED));
}

#[test]
fn a_profile_that_wants_an_instance_role_asks_no_metadata_service() {
    let (store, metadata, project) = (MockServer::start(|_, _| Reply::Status(403, "")), MockServer::healthy(), game());
    let role = "role_arn = arn:aws:iam::1:role/cook\ncredential_source = Ec2InstanceMetadata";
    project.write("config", format!("[default]\n{role}\nec2_metadata_service_endpoint = {}\n", metadata.url()));
    sync(&project, &bucket_on(&store), &[]).assert_warned_once((COOKED, 0), "no keys");
    assert!(metadata.requests().is_empty());
}
