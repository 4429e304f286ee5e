//! The pack index.
