//! Decodes accessors of any layout (interleaved, quantised, sparse) to plain floats or indices.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;
use serde_json::Value;

use super::buffers::Buffers;
use crate::handlers::model::document::{SizeBudget, Stream};
use crate::handlers::model::errors::damaged;
use crate::handlers::model::json;
use crate::import::ImportError;

#[derive(Clone, Copy)]
enum Component {
    I8,
    U8,
    I16,
    U16,
    U32,
    F32,
}

impl Component {
    fn of(owner: &Value) -> Option<Self> {
        Some(match json::index(&owner["componentType"])? {
            5120 => Self::I8,
            5121 => Self::U8,
            5122 => Self::I16,
            5123 => Self::U16,
            5124 | 5125 => Self::U32,
            5126 => Self::F32,
            _ => return None,
        })
    }

    fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::U32 | Self::F32 => 4,
        }
    }

    fn read(self, bytes: &[u8]) -> f64 {
        match self {
            Self::I8 => bytes[0].cast_signed().into(),
            Self::U8 => bytes[0].into(),
            Self::I16 => i16::from_le_bytes([bytes[0], bytes[1]]).into(),
            Self::U16 => u16::from_le_bytes([bytes[0], bytes[1]]).into(),
            Self::U32 => u32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]).into(),
            Self::F32 => f32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]).into(),
        }
    }

    /// The value that stands for 1 when normalised.
    fn unit(self) -> Option<f64> {
        match self {
            Self::I8 => Some(i8::MAX.into()),
            Self::U8 => Some(u8::MAX.into()),
            Self::I16 => Some(i16::MAX.into()),
            Self::U16 => Some(u16::MAX.into()),
            Self::U32 | Self::F32 => None,
        }
    }
}

/// An accessor whose every element is known to lie inside its buffer.
struct Accessor<'a> {
    count: usize,
    width: usize,
    component: Component,
    unit: Option<f64>,
    /// The bytes and their stride. Without them, elements are zero.
    dense: Option<(&'a [u8], usize)>,
    sparse: FxHashMap<u32, &'a [u8]>,
}

impl<'a> Accessor<'a> {
    fn new(accessor: &Value, buffers: &'a Buffers<'_>) -> Option<Self> {
        let count = json::index(&accessor["count"]).filter(|&count| u32::try_from(count).is_ok())?;
        let component = Component::of(accessor)?;
        let width = match accessor["type"].as_str()? {
            "SCALAR" => 1,
            "VEC2" => 2,
            "VEC3" => 3,
            "VEC4" => 4,
            "MAT4" => 16,
            _ => return None,
        };
        let size = width * component.size();
        let mut dense = None;
        if accessor.get("bufferView").is_some() && count > 0 {
            let (bytes, stride) = buffers.view(accessor)?;
            let stride = stride.unwrap_or(size);
            dense = Some((bytes.get(..(count - 1).checked_mul(stride)?.checked_add(size)?)?, stride));
        }
        let mut sparse = FxHashMap::default();
        if let Some(changes) = accessor.get("sparse") {
            let (changed, index) = (json::index(&changes["count"])?, Component::of(&changes["indices"])?);
            let indices = buffers.view(&changes["indices"])?.0.get(..changed.checked_mul(index.size())?)?;
            let values = buffers.view(&changes["values"])?.0.get(..changed.checked_mul(size)?)?;
            let indices = indices.chunks_exact(index.size()).map(|bytes| index.read(bytes) as u32);
            sparse.extend(indices.zip(values.chunks_exact(size)));
        }
        let unit = component.unit().filter(|_| accessor["normalized"] == true);
        Some(Self { count, width, component, unit, dense, sparse })
    }

    fn decode<T>(&self, elements: &mut dyn Iterator<Item = u32>, convert: fn(f64) -> T) -> Vec<T> {
        const ZEROS: &[u8] = &[0; 64];
        let size = self.component.size();
        let mut values = Vec::with_capacity(elements.size_hint().0 * self.width);
        for element in elements {
            let dense = || self.dense.map_or(ZEROS, |(bytes, stride)| &bytes[element as usize * stride..]);
            let bytes = self.sparse.get(&element).copied().unwrap_or_else(dense);
            for component in 0..self.width {
                let value = self.component.read(&bytes[component * size..]);
                values.push(convert(self.unit.map_or(value, |unit| (value / unit).max(-1.0))));
            }
        }
        values
    }
}

/// A file's accessors, each checked when it is first used.
pub(super) struct Accessors<'a> {
    json: Value,
    buffers: &'a Buffers<'a>,
    checked: FxHashMap<usize, Accessor<'a>>,
    pub budget: SizeBudget,
}

impl<'a> Accessors<'a> {
    pub fn new(json: Value, buffers: &'a Buffers<'a>, budget: SizeBudget) -> Self {
        Self { json, buffers, checked: FxHashMap::default(), budget }
    }

    pub fn count(&mut self, index: &Value) -> Result<usize, ImportError> {
        Ok(self.get(index)?.0.count)
    }

    pub fn indices(&mut self, index: &Value) -> Result<Vec<u32>, ImportError> {
        let (accessor, budget) = self.get(index)?;
        budget.spend(accessor.count, accessor.width)?;
        Ok(accessor.decode(&mut (0..accessor.count as u32), |value| value as u32))
    }

    /// The values, if they are single bytes that are not normalised.
    pub fn bytes(&mut self, index: &Value) -> Result<Option<Vec<u8>>, ImportError> {
        let (accessor, budget) = self.get(index)?;
        if !matches!(accessor, Accessor { component: Component::U8, width: 1, unit: None, .. }) {
            return Ok(None);
        }
        budget.spend(accessor.count, 1)?;
        Ok(Some(accessor.decode(&mut (0..accessor.count as u32), |value| value as u8)))
    }

    pub fn all(&mut self, index: &Value) -> Result<Stream, ImportError> {
        let (accessor, budget) = self.get(index)?;
        budget.spend(accessor.count, accessor.width)?;
        Ok(Stream {
            width: accessor.width,
            values: accessor.decode(&mut (0..accessor.count as u32), |value| value as f32),
        })
    }

    /// Only the elements at `wanted`, which is sorted: a thousand primitives may share one accessor.
    pub fn some(&mut self, index: &Value, wanted: &[u32]) -> Result<Stream, ImportError> {
        let (accessor, budget) = self.get(index)?;
        if let Some(last) = wanted.last().filter(|&&last| last as usize >= accessor.count) {
            return Err(damaged(format!(
                "a mesh uses vertex {last}, but accessor {index} has only {}",
                accessor.count
            )));
        }
        budget.spend(wanted.len(), accessor.width)?;
        Ok(Stream { width: accessor.width, values: accessor.decode(&mut wanted.iter().copied(), |value| value as f32) })
    }

    fn get(&mut self, index: &Value) -> Result<(&Accessor<'a>, &mut SizeBudget), ImportError> {
        let invalid =
            || damaged(format!("accessor {index} is absent, of an unknown type, or longer than its buffer view"));
        let accessor = match self.checked.entry(json::index(index).ok_or_else(invalid)?) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                check_supported(&self.json[entry.key()])?;
                let accessor = Accessor::new(&self.json[entry.key()], self.buffers).ok_or_else(invalid)?;
                self.budget.spend(accessor.sparse.len(), 6)?;
                entry.insert(accessor)
            }
        };
        Ok((accessor, &mut self.budget))
    }
}

/// Refuses the types that glTF or one of its extensions allows, and that the cook cannot hold.
fn check_supported(accessor: &Value) -> Result<(), ImportError> {
    let what = match (accessor["type"].as_str(), json::index(&accessor["componentType"])) {
        (Some("MAT2" | "MAT3"), _) => "2x2 or 3x3 matrices",
        (_, Some(5130 | 5131 | 5134 | 5135)) => "64-bit numbers or 16-bit floats",
        _ => return Ok(()),
    };
    Err(ImportError::unsupported(format!(
        "it has an accessor of {what}, which cannot be cooked\nExport that data as vectors of 32-bit floats."
    )))
}
