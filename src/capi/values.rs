//! Text and arrays in the layout that C expects, which free themselves.

use std::ffi::{CStr, CString, c_char};
use std::fmt::Display;
use std::marker::PhantomData;
use std::ptr::{self, NonNull};

use crate::{AssetRef, Error, Result};

/// A `const char *` that the caller lends for one call.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(super) struct Argument<'a>(*const c_char, PhantomData<&'a CStr>);

impl<'a> Argument<'a> {
    pub fn optional(self, name: &str) -> Result<Option<&'a str>> {
        // SAFETY: only C makes an `Argument`, and the header asks for NULL or a terminated string.
        let text = (!self.0.is_null()).then(|| unsafe { CStr::from_ptr(self.0) });
        text.map(CStr::to_str).transpose().map_err(|_| Error::invalid(format!("`{name}` is not UTF-8")))
    }

    pub fn required(self, name: &str) -> Result<&'a str> {
        required(self.optional(name)?, name)
    }
}

/// The start of an array that the caller lends for one call. Its length is the next argument.
#[repr(transparent)]
pub(super) struct Items<'a, T>(*const T, PhantomData<&'a [T]>);

impl<'a, T> Items<'a, T> {
    pub fn slice(self, count: usize, name: &str) -> Result<&'a [T]> {
        if count == 0 {
            return Ok(&[]);
        }
        let start = required(NonNull::new(self.0.cast_mut()), name)?;
        // SAFETY: only C makes `Items`, and the header asks for `count` items there.
        Ok(unsafe { std::slice::from_raw_parts(start.as_ptr(), count) })
    }
}

impl<'a> Items<'_, Argument<'a>> {
    pub fn texts(self, count: usize, name: &str) -> Result<Vec<&'a str>> {
        self.slice(count, name)?.iter().map(|text| text.required(name)).collect()
    }

    pub fn assets(self, count: usize) -> Result<Vec<AssetRef<'a>>> {
        if count == 0 {
            return Err(Error::invalid("`count` is 0; name at least one asset by path or GUID"));
        }
        Ok(self.texts(count, "assets")?.into_iter().map(AssetRef::from).collect())
    }
}

/// Refuses a NULL.
pub(super) fn required<T>(pointer: Option<T>, name: &str) -> Result<T> {
    pointer.ok_or_else(|| Error::invalid(format!("`{name}` must not be NULL")))
}

/// Refuses flags that this release does not know, so that none is silently ignored.
pub(super) fn known_flags(flags: u32, known: u32) -> Result<u32> {
    if flags & !known == 0 { Ok(flags) } else { Err(Error::invalid(format!("`flags` has unknown bits: {flags:#x}"))) }
}

/// An owned `char *`. `Option<Text>` has the same layout, with NULL for `None`.
#[repr(transparent)]
pub(super) struct Text(NonNull<c_char>);

impl Text {
    pub fn new(text: impl Display) -> Self {
        let text = CString::new(text.to_string().replace('\0', "\u{FFFD}")).unwrap_or_default();
        // SAFETY: `into_raw` never returns NULL.
        Self(unsafe { NonNull::new_unchecked(text.into_raw()) })
    }

    pub fn as_ptr(&self) -> *const c_char {
        self.0.as_ptr()
    }
}

impl Drop for Text {
    fn drop(&mut self) {
        // SAFETY: the pointer came from `into_raw`, and the header makes results read-only.
        drop(unsafe { CString::from_raw(self.0.as_ptr()) });
    }
}

/// An owned array: to C, a pointer field and then a `size_t` field.
#[repr(C)]
pub(super) struct Array<T> {
    items: *mut T,
    count: usize,
}

impl Array<Text> {
    pub fn of_text(items: impl IntoIterator<Item = impl Display>) -> Self {
        items.into_iter().map(Text::new).collect()
    }
}

impl<T> Array<Box<T>> {
    /// An array of pointers, so that the struct can grow.
    pub fn of<Item>(items: impl IntoIterator<Item = Item>) -> Self
    where
        T: From<Item>,
    {
        items.into_iter().map(T::from).map(Box::new).collect()
    }
}

impl<T> FromIterator<T> for Array<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        let items: Box<[T]> = items.into_iter().collect();
        Self { count: items.len(), items: Box::into_raw(items).cast() }
    }
}

impl<T> Drop for Array<T> {
    fn drop(&mut self) {
        // SAFETY: these are the pointer and length of the box that `from_iter` gave up.
        drop(unsafe { Box::from_raw(ptr::slice_from_raw_parts_mut(self.items, self.count)) });
    }
}
