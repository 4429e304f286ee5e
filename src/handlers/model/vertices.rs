//! Merges, splits and reorders a primitive's vertices without changing what it draws.

use std::hash::{Hash, Hasher};

use rustc_hash::FxHashMap;

use super::document::{Primitive, Stream};

/// Numbers distinct items in order of first appearance. Gives each item's number, and the distinct items.
pub(super) fn number_distinct<T: Copy + Eq + Hash>(items: impl Iterator<Item = T>) -> (Vec<u32>, Vec<T>) {
    let (mut numbers, mut distinct) = (FxHashMap::default(), Vec::new());
    let number = |item: T| {
        *numbers.entry(item).or_insert_with(|| {
            distinct.push(item);
            distinct.len() as u32 - 1
        })
    };
    (items.map(number).collect(), distinct)
}

/// One vertex, compared by the bits of all its attributes.
#[derive(Clone, Copy)]
struct Vertex<'a> {
    streams: &'a [&'a Stream],
    index: u32,
}

impl Vertex<'_> {
    fn bytes(&self) -> impl Iterator<Item = &[u8]> {
        self.streams.iter().map(|stream| bytemuck::cast_slice(stream.get(self.index)))
    }
}

impl Hash for Vertex<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.bytes().for_each(|bytes| state.write(bytes));
    }
}

impl PartialEq for Vertex<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.bytes().eq(other.bytes())
    }
}

impl Eq for Vertex<'_> {}

/// Merges the vertices that are equal in every attribute and morph target.
pub(super) fn weld(primitive: &mut Primitive) {
    let streams: Vec<&Stream> = primitive.streams().collect();
    let count = primitive.positions().count();
    let (renumbered, distinct) = number_distinct((0..count as u32).map(|index| Vertex { streams: &streams, index }));
    if distinct.len() < count {
        let sources: Vec<u32> = distinct.iter().map(|vertex| vertex.index).collect();
        primitive.gather(&sources);
        primitive.indices.iter_mut().for_each(|index| *index = renumbered[*index as usize]);
    }
}

/// Gives every corner a vertex of its own.
pub(super) fn unweld(primitive: &mut Primitive) {
    let corners = (0..primitive.indices.len() as u32).collect();
    let sources = std::mem::replace(&mut primitive.indices, corners);
    primitive.gather(&sources);
}

/// Sets an attribute from one value for each corner, splitting a vertex whose corners disagree.
pub(super) fn set_by_corner<const N: usize>(primitive: &mut Primitive, name: &str, values: &[[f32; N]]) {
    let corners = primitive.indices.iter().zip(values).map(|(&vertex, value)| (vertex, value.map(f32::to_bits)));
    let (indices, distinct) = number_distinct(corners);
    primitive.indices = indices;
    primitive.gather(&distinct.iter().map(|(vertex, _)| *vertex).collect::<Vec<_>>());
    primitive.attributes.insert(name.to_owned(), Stream::of(distinct.iter().map(|(_, bits)| bits.map(f32::from_bits))));
}

/// Stores the vertices in the order in which they are drawn, and drops the unused.
pub(super) fn order_by_first_use(primitive: &mut Primitive) {
    let (indices, sources) = number_distinct(primitive.indices.iter().copied());
    primitive.indices = indices;
    primitive.gather(&sources);
}
