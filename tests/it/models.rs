//! Models: their references, what they cook to, and how bad ones fail.

mod cooking;
mod corpus;
mod damage;
mod fbx;
mod glb;
mod references;
mod sample;
mod sources;
