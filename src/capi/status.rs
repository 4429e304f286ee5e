//! Turns errors and panics into status codes, and keeps each thread's last message.

use std::cell::RefCell;
use std::ffi::c_char;
use std::mem::MaybeUninit;
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::values::{Text, required};
use crate::wire::{ErrorBody, ErrorCode, Failure};
use crate::{Error, Result};

#[repr(C)]
pub(super) enum Status {
    Ok = 0,
    NotFound = 1,
    NotIndexed = 2,
    NoProject = 3,
    Invalid = 4,
    Refused = 5,
    ImportFailed = 6,
    Config = 7,
    Io = 8,
    Corrupt = 9,
    TooNew = 10,
    Cancelled = 11,
    Internal = 12,
}

impl From<&Error> for Status {
    fn from(error: &Error) -> Self {
        match error {
            Error::NotFound { .. } => Self::NotFound,
            Error::NotIndexed => Self::NotIndexed,
            Error::NoProject { .. } => Self::NoProject,
            Error::Invalid(_) => Self::Invalid,
            Error::Refused(_) | Error::Blocked { .. } => Self::Refused,
            Error::ImportFailed { .. } => Self::ImportFailed,
            Error::Config { .. } => Self::Config,
            Error::Io { .. } | Error::Catalog(_) | Error::Git(_) => Self::Io,
            Error::Corrupt { .. } => Self::Corrupt,
            Error::TooNew { .. } => Self::TooNew,
            Error::Cancelled => Self::Cancelled,
        }
    }
}

impl From<ErrorCode> for Status {
    fn from(code: ErrorCode) -> Self {
        match code {
            ErrorCode::Invalid | ErrorCode::TooLarge => Self::Invalid,
            ErrorCode::Refused | ErrorCode::Unauthorized | ErrorCode::Forbidden => Self::Refused,
            ErrorCode::NotFound => Self::NotFound,
            ErrorCode::Config => Self::Config,
            ErrorCode::ImportFailed => Self::ImportFailed,
            ErrorCode::NotIndexed => Self::NotIndexed,
            ErrorCode::Stopping => Self::Cancelled,
            ErrorCode::Corrupt => Self::Corrupt,
            ErrorCode::Io | ErrorCode::FileGone => Self::Io,
            ErrorCode::Internal => Self::Internal,
        }
    }
}

/// Why a call failed.
pub(super) struct Fault(Status, Failure);

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self(Status::from(&error), Failure::from(&error))
    }
}

impl From<Failure> for Fault {
    fn from(failure: Failure) -> Self {
        Self(failure.code.into(), failure)
    }
}

struct LastError {
    message: Text,
    json: Text,
}

thread_local! {
    #[cfg_attr(windows, allow(clippy::missing_const_for_thread_local, reason = "with MinGW it overlooks the `const`"))]
    static LAST_ERROR: RefCell<Option<LastError>> = const { RefCell::new(None) };
}

/// The `out` parameter of a call whose result is the pointer `P`.
pub(super) type Out<'a, P> = Option<&'a mut MaybeUninit<Option<P>>>;

/// Runs the body of a call. Nothing unwinds out of it.
pub(super) fn guard(call: impl FnOnce() -> Result<()>) -> Status {
    guard_any(|| Ok(call()?))
}

/// As [`guard`], for a call that may fail with more than an [`Error`].
pub(super) fn guard_any(call: impl FnOnce() -> Result<(), Fault>) -> Status {
    let Fault(status, failure) = match catch_unwind(AssertUnwindSafe(call)) {
        Ok(Ok(())) => return Status::Ok,
        Ok(Err(fault)) => fault,
        Err(panic) => Failure::of_panic(&*panic).into(),
    };
    let message = Text::new(&failure.message);
    let json = Text::new(serde_json::to_string(&ErrorBody::from(failure)).unwrap_or_default());
    // A thread that is ending has nowhere to keep a message; the status must do.
    let _ = LAST_ERROR.try_with(|last| last.replace(Some(LastError { message, json })));
    status
}

/// Runs the body of a call that gives a pointer, which stays NULL if the call fails.
pub(super) fn deliver<P>(out: Out<P>, call: impl FnOnce() -> Result<Option<P>>) -> Status {
    guard(|| {
        let out = required(out, "out")?.write(None);
        *out = call()?;
        Ok(())
    })
}

/// [`deliver`], for a result that is always there and that the caller will own.
pub(super) fn produce<T>(out: Out<Box<T>>, call: impl FnOnce() -> Result<T>) -> Status {
    deliver(out, || Ok(Some(Box::new(call()?))))
}

/// Drops a handle, whose destructor joins threads and closes files, without unwinding into C.
pub(super) fn close<T>(handle: Option<Box<T>>) {
    guard(|| {
        drop(handle);
        Ok(())
    });
}

#[unsafe(no_mangle)]
extern "C" fn assetdb_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

#[unsafe(no_mangle)]
extern "C" fn assetdb_last_error() -> *const c_char {
    last_error(|last| &last.message)
}

#[unsafe(no_mangle)]
extern "C" fn assetdb_last_error_json() -> *const c_char {
    last_error(|last| &last.json)
}

fn last_error(part: fn(&LastError) -> &Text) -> *const c_char {
    LAST_ERROR
        .try_with(|last| last.borrow().as_ref().map(part).map(Text::as_ptr))
        .ok()
        .flatten()
        .unwrap_or(c"".as_ptr())
}
