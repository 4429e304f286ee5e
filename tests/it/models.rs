//! Models: their references, what they cook to, and how bad ones fail.

mod cooking;
mod corpus;
mod damage;
mod extensions;
mod fbx;
mod fbx_scenes;
mod glb;
mod lods;
mod references;
mod sample;
mod sources;
mod wavefront;
