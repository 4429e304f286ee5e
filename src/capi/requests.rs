//! Any operation of the HTTP API. The service's own routes answer it.

use super::project::Project;
use super::status::{Fault, Out, Status, guard_any};
use super::values::{Argument, Text, required};

#[repr(C)]
struct Response {
    r#type: Text,
    body: *const u8,
    size: usize,
    total: u64,
    /// Past the end of what C sees; it keeps `body` alive.
    _owner: Vec<u8>,
}

#[cfg(feature = "server")]
fn answer(project: &Project, method: &str, path: &str, body: &str) -> Result<Response, Fault> {
    let call = crate::http::in_process::Call { method, path, body };
    let reply = call.answer(&project.db, project.sync_options(), project.cancel())?;
    let size = reply.body.len();
    let mut bytes = reply.body;
    bytes.push(0);
    Ok(Response {
        r#type: Text::new(reply.content_type),
        body: bytes.as_ptr(),
        size,
        total: reply.total.unwrap_or(u64::MAX),
        _owner: bytes,
    })
}

#[cfg(not(feature = "server"))]
fn answer(_: &Project, _: &str, _: &str, _: &str) -> Result<Response, Fault> {
    Err(crate::Error::refused("this library has no HTTP routes; build it with the feature `server` too").into())
}

#[unsafe(no_mangle)]
extern "C" fn assetdb_request(
    project: Option<&Project>,
    method: Argument,
    path: Argument,
    body: Argument,
    out: Out<Box<Response>>,
) -> Status {
    guard_any(|| {
        let out = required(out, "out")?.write(None);
        let body = body.optional("body")?.unwrap_or("{}");
        let response = answer(required(project, "project")?, method.required("method")?, path.required("path")?, body)?;
        *out = Some(Box::new(response));
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn assetdb_response_free(response: Option<Box<Response>>) {
    drop(response);
}
