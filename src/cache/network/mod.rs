//! Team caches that are reached over HTTP: plain servers and S3 buckets.

mod address;
mod aws_profile;
mod client;
mod forward_proxy;
mod http;
mod proxy;
mod roots;
mod s3;

#[cfg(fuzzing)]
pub(crate) use aws_profile::parse as parse_aws_profile;
pub(super) use http::Server;
pub(super) use s3::S3;
