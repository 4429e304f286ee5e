//! `serve`.

use std::net::IpAddr;

use crossbeam_channel::select_biased;

use super::interrupt::Interrupt;
use super::watch::{Watch, exit_after_stop};
use super::{Context, Exit};
use crate::http::{Server, ServerOptions};
use crate::model::Result;

#[derive(clap::Args)]
pub(super) struct Serve {
    /// The port to listen on; 0 takes any free one [default: 7420, or any if that is taken]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// The address to listen on; there is no TLS, so think twice before leaving loopback
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1")]
    host: IpAddr,
    /// Also accept this name in the Host header
    #[arg(long, value_name = "NAME")]
    allow_host: Vec<String>,
    #[command(flatten)]
    watch: Watch,
}

impl Serve {
    pub fn run(self, context: &Context) -> Result<Exit> {
        let out = &context.out;
        let server = Server::start(&context.open()?, self.options(context))?;
        if out.is_json() {
            out.json_line(&serde_json::json!({ "url": server.url(), "token": server.token(), "link": server.link() }));
        } else {
            out.line(format!("The asset browser is at {}", server.link()));
        }
        out.flush();
        if !self.host.is_loopback() {
            out.warn("the service has no TLS, so its token and its answers cross the network in the clear");
        }
        loop {
            select_biased! {
                recv(Interrupt::catch().signal()) -> _ => return Ok(Exit::Done),
                recv(server.notices()) -> notice => match notice {
                    Ok(notice) => out.warn(notice),
                    Err(_) => return Ok(exit_after_stop()),
                },
            }
        }
    }

    fn options(&self, context: &Context) -> ServerOptions {
        let mut options = ServerOptions::new().host(self.host).watch(self.watch.options(context));
        if let Some(port) = self.port {
            options = options.port(port);
        }
        // Not an argument, since other users of the machine can read those.
        if let Some(token) = std::env::var_os("ASSETDB_TOKEN").filter(|token| !token.is_empty()) {
            options = options.token(token.to_string_lossy());
        }
        self.allow_host.iter().fold(options, ServerOptions::allow_host)
    }
}
