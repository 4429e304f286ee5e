//! One consistent read of a project, and the rules that everything which reads it must share:
//! what a name means, what the roots are, what is wrong, and what could not be seen.
//!
//! It changes nothing.

pub(crate) mod blind_spots;
pub(crate) mod checkout;
pub(crate) mod computed_uses;
pub(crate) mod dependents;
pub(crate) mod doubts;
mod literals;
pub(crate) mod lookup;
pub(crate) mod names;
pub(crate) mod problems;
pub(crate) mod registry;
mod resolve;
pub(crate) mod roots;
pub(crate) mod sizes;
pub(crate) mod source;
pub(crate) mod stranded;
pub(crate) mod users;
pub(crate) mod variants;
mod view;

pub(crate) use view::{Snapshot, read};
