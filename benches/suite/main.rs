//! The benchmark. It makes its own projects, times each job side by side with the tool that people
//! use today, and prints a Markdown table.
//!
//! ```text
//! cargo bench                    every section but `scale` and `churn`
//! cargo bench -- catalog scale   these sections
//! cargo bench -- all
//! ```
//!
//! | Variable | Meaning |
//! |---|---|
//! | `ASSETDB_BENCH_ASSETS` | The size of the main project; the targets are set for the default, 100,000 |
//! | `ASSETDB_BENCH_MINUTES` | How long `churn` lasts; 30 by default |
//! | `ASSETDB_BIN` | The binary to time, in place of the one Cargo built |
//! | `ASSETDB_RELEASE_BIN` | The binary of the first release, which `references` compares with |
//! | `TMPDIR` | Where the projects are made |

mod bench;
mod table;
mod timing;
mod tree;

mod catalog;
mod changes;
mod churn;
mod packs;
mod references;
mod scale;
mod service;
mod shaders;
mod textures;
mod unity;
mod watching;

use std::process::ExitCode;

use bench::Bench;

// The library is timed with the allocator that the command uses.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

type Section = (&'static str, fn(&mut Bench));

const SECTIONS: [Section; 11] = [
    ("catalog", catalog::run),
    ("references", references::run),
    ("watching", watching::run),
    ("changes", changes::run),
    ("unity", unity::run),
    ("textures", textures::run),
    ("shaders", shaders::run),
    ("packs", packs::run),
    ("service", service::run),
    ("scale", scale::run),
    ("churn", churn::run),
];
/// The sections that run only when they are asked for.
const LONG: [&str; 2] = ["scale", "churn"];

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    // `cargo test --all-targets` also runs this program, unoptimised, and must not wait for it.
    if cfg!(debug_assertions) && arguments.is_empty() {
        return ExitCode::SUCCESS;
    }
    let wanted: Vec<&str> = arguments.iter().map(String::as_str).filter(|name| !name.starts_with('-')).collect();
    let names = SECTIONS.map(|(name, _)| name);
    if let Some(unknown) = wanted.iter().find(|name| **name != "all" && !names.contains(name)) {
        eprintln!("error: there is no section `{unknown}`; choose from all, {}", names.join(", "));
        return ExitCode::from(2);
    }

    let mut bench = Bench::new();
    for (name, run) in SECTIONS {
        if wanted.contains(&name) || wanted.contains(&"all") || (wanted.is_empty() && !LONG.contains(&name)) {
            eprintln!("== {name}");
            run(&mut bench);
        }
    }
    println!("{}\n\n{}", bench.conditions(), bench.table);
    ExitCode::SUCCESS
}
