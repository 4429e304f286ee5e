//! unity
