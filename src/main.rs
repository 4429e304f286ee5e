//! The `assetdb` command.

fn main() {}
