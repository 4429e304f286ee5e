//! The registry of loaders: functions from a payload to a game's own type.

use std::any::{Any, TypeId};
use std::collections::HashMap;
use std::sync::Arc;

use super::{Bytes, Entry, Variant};
use crate::format::PayloadType;
use crate::model::{AssetPath, Error, SubAsset};

/// Whatever a loader fails with. Text converts with `.into()`, and any error with `?`.
pub type LoaderError = Box<dyn std::error::Error + Send + Sync>;

/// What a loader is given.
#[derive(Debug)]
#[non_exhaustive]
pub struct LoadContext<'a> {
    /// The asset.
    pub entry: &'a Entry,
    /// The variant that was chosen.
    pub variant: &'a Variant,
    /// The part that was asked for, if the load named a sub-asset's GUID.
    pub sub_asset: Option<&'a SubAsset>,
    /// The verified payload.
    pub bytes: Bytes,
}

/// Why an asset did not load. Every handle to it gets a copy.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum LoadError {
    /// It is unknown, damaged, or could not be cooked.
    #[error("{0}")]
    Source(Arc<Error>),

    /// No loader makes the type that was asked for.
    #[error("no loader makes `{0}`; register one with `AssetsBuilder::loader`")]
    NoLoader(&'static str),

    /// The loader failed or panicked.
    #[error("{path} cannot be loaded as `{type_name}`: {message}")]
    #[non_exhaustive]
    Loader {
        /// The asset.
        path: AssetPath,
        /// The type that was asked for.
        type_name: &'static str,
        /// What the loader said.
        message: String,
    },

    /// Not even its smallest variant fits in the memory budget.
    #[error("{path} needs {needed} bytes but the budget has {available} left; drop other handles or raise the budget")]
    #[non_exhaustive]
    OverBudget {
        /// The asset.
        path: AssetPath,
        /// The cost of its smallest variant.
        needed: u64,
        /// What was left of the budget.
        available: u64,
    },
}

impl From<Error> for LoadError {
    fn from(error: Error) -> Self {
        Self::Source(Arc::new(error))
    }
}

pub(super) type AnyAsset = Arc<dyn Any + Send + Sync>;
type LoadFn = dyn Fn(LoadContext<'_>) -> Result<AnyAsset, LoaderError> + Send + Sync;

/// A type that assets are loaded as.
#[derive(Clone, Copy, Debug)]
pub(super) struct Kind {
    pub id: TypeId,
    pub name: &'static str,
}

impl Kind {
    pub fn of<T: 'static>() -> Self {
        Self { id: TypeId::of::<T>(), name: std::any::type_name::<T>() }
    }
}

#[derive(Default)]
pub(super) struct Loaders {
    by_kind: HashMap<TypeId, Box<LoadFn>>,
    by_payload: HashMap<PayloadType, Kind>,
}

impl Loaders {
    pub fn add<T: Send + Sync + 'static>(
        &mut self,
        payload_types: &[PayloadType],
        load: impl Fn(LoadContext<'_>) -> Result<T, LoaderError> + Send + Sync + 'static,
    ) {
        self.by_kind.insert(TypeId::of::<T>(), Box::new(move |context| Ok(Arc::new(load(context)?))));
        self.by_payload.extend(payload_types.iter().map(|&payload_type| (payload_type, Kind::of::<T>())));
    }

    pub fn get(&self, kind: Kind) -> Result<&LoadFn, LoadError> {
        self.by_kind.get(&kind.id).map(Box::as_ref).ok_or(LoadError::NoLoader(kind.name))
    }

    /// The type that a dependency is loaded as, since no one names it.
    pub fn kind_for(&self, variant: &Variant) -> Kind {
        self.by_payload.get(&variant.payload_type).copied().unwrap_or_else(Kind::of::<Bytes>)
    }
}
