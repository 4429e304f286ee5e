//! Turns errors and panics into status codes, and keeps each thread's last message.

use std::cell::RefCell;
use std::ffi::c_char;
use std::mem::MaybeUninit;
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::values::{Text, required};
use crate::model::{Error, Result, panic_message};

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
            Error::Refused(_) => Self::Refused,
            Error::ImportFailed { .. } => Self::ImportFailed,
            Error::Config { .. } => Self::Config,
            Error::Io { .. } | Error::Catalog(_) | Error::Git(_) => Self::Io,
            Error::Corrupt { .. } => Self::Corrupt,
            Error::TooNew { .. } => Self::TooNew,
            Error::Cancelled => Self::Cancelled,
        }
    }
}

thread_local! {
    static LAST_ERROR: RefCell<Option<Text>> = const { RefCell::new(None) };
}

/// The `out` parameter of a call whose result is the pointer `P`.
pub(super) type Out<'a, P> = Option<&'a mut MaybeUninit<Option<P>>>;

/// Runs the body of a call. Nothing unwinds out of it.
pub(super) fn guard(call: impl FnOnce() -> Result<()>) -> Status {
    let (status, message) = match catch_unwind(AssertUnwindSafe(call)) {
        Ok(Ok(())) => return Status::Ok,
        Ok(Err(error)) => (Status::from(&error), error.to_string()),
        Err(panic) => (Status::Internal, format!("a bug in assetdb: {}", panic_message(&*panic))),
    };
    // A thread that is ending has nowhere to keep a message; the status must do.
    let _ = LAST_ERROR.try_with(|last| last.replace(Some(Text::new(message))));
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
    LAST_ERROR.try_with(|last| last.borrow().as_ref().map(Text::as_ptr)).ok().flatten().unwrap_or(c"".as_ptr())
}
