//! `export`: the catalog as JSON, as a Graphviz graph, or as a table.

use std::borrow::Cow;
use std::io::{self, Write};

use super::human::harmless;
use super::{Context, Exit};
use crate::model::{EdgeKind, Result};
use crate::wire;

#[derive(clap::Args)]
pub(super) struct Export {
    /// What to print
    #[arg(long, value_enum, default_value_t = Format::Json)]
    format: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// Assets, edges and missing references
    Json,
    /// A graph for Graphviz
    Dot,
    /// One row for each asset
    Csv,
}

impl Export {
    pub fn run(self, context: &Context) -> Result<Exit> {
        let catalog = wire::Export::of(&context.fresh()?)?;
        match if context.out.is_json() { Format::Json } else { self.format } {
            Format::Json => context.out.json(&catalog),
            Format::Dot => context.out.write(|to| write_dot(to, &catalog)),
            Format::Csv => context.out.write(|to| write_csv(to, &catalog)),
        }
        Ok(Exit::Done)
    }
}

fn write_dot(to: &mut impl Write, catalog: &wire::Export) -> io::Result<()> {
    let quoted = |text: &str| format!("\"{}\"", harmless(text).replace('\\', "\\\\").replace('"', "\\\""));
    writeln!(to, "digraph assets {{\n  rankdir=LR;\n  node [shape=box];")?;
    for asset in &catalog.assets {
        writeln!(to, "  {};", quoted(&asset.path))?;
    }
    for edge in &catalog.edges {
        let style = if edge.kind == EdgeKind::Input.as_str() { " [style=dashed]" } else { "" };
        writeln!(to, "  {} -> {}{style};", quoted(&edge.from), quoted(&edge.to))?;
    }
    for missing in catalog.missing.iter().filter(|missing| !missing.external) {
        let target = quoted(&format!("missing: {}", missing.written));
        writeln!(to, "  {target} [color=red];\n  {} -> {target} [color=red];", quoted(&missing.from))?;
    }
    writeln!(to, "}}")
}

fn write_csv(to: &mut impl Write, catalog: &wire::Export) -> io::Result<()> {
    let mut table = csv::Writer::from_writer(to);
    let mut row = |cells: [&str; 9]| {
        table.write_record(cells.map(as_text).iter().map(|cell| cell.as_bytes())).map_err(|error| {
            match error.into_kind() {
                csv::ErrorKind::Io(error) => error,
                other => io::Error::other(format!("{other:?}")),
            }
        })
    };
    row(["guid", "path", "type", "handler", "size", "hash", "labels", "status", "deps"])?;
    for asset in &catalog.assets {
        let first = catalog.edges.partition_point(|edge| edge.from < asset.path);
        let edges = catalog.edges[first..].iter().take_while(|edge| edge.from == asset.path);
        let mut deps: Vec<&str> = edges.map(|edge| edge.to.as_str()).collect();
        deps.dedup();
        let (size, labels, deps) = (asset.size.to_string(), asset.labels.join(";"), deps.join(";"));
        row([
            &asset.guid,
            &asset.path,
            asset.asset_type,
            &asset.handler,
            &size,
            &asset.hash,
            &labels,
            asset.status,
            &deps,
        ])?;
    }
    table.flush()
}

/// A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first.
fn as_text(cell: &str) -> Cow<'_, str> {
    let cell = harmless(cell);
    if cell.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{cell}").into() } else { cell }
}
