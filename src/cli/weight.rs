//! `size` and `dupes`.

use super::Context;
use super::human::{bytes, counted, grouped};
use super::output::Output;
use crate::model::{Asset, Result};
use crate::{AssetUsage, Duplicate, SharedAsset, ShippedGroup, wire};

/// How many holders of a shared file are spelled out. `--json` has more.
const HOLDERS_SHOWN: usize = 3;

pub(super) fn size(context: &Context, asset: &str, limit: usize) -> Result<()> {
    let (db, out) = (context.fresh()?, &context.out);
    let size = db.size(&context.asset(&db, asset)?)?;
    if out.is_json() {
        out.json(&wire::analysis::Size::from(size));
        return Ok(());
    }
    out.captioned("total      ", format!("{} in {}", bytes(size.total), counted(size.assets, "asset")));
    out.captioned("exclusive  ", format!("{} in {}", bytes(size.exclusive), counted(size.exclusive_assets, "asset")));
    let row = |branch: &crate::Branch| [bytes(branch.total), bytes(branch.exclusive), branch.asset.path.to_string()];
    table(out, ["total", "only here", "branch"], &size.branches, limit, row);
    Ok(())
}

/// `size` with no asset.
pub(super) fn shipped(context: &Context, limit: usize) -> Result<()> {
    let (shipped, out) = (context.fresh()?.shipped()?, &context.out);
    if out.is_json() {
        out.json(&wire::weight::Shipped::from(shipped));
        return Ok(());
    }
    let (duplicated, stored_once): (Vec<_>, Vec<_>) = shipped.shared.into_iter().partition(|file| file.copies > 1);
    out.captioned("total       ", format!("{} in {}", bytes(shipped.total), counted(shipped.assets, "asset")));
    if !shipped.bundles.is_empty() {
        let files = counted(duplicated.len() as u64, "asset");
        out.captioned("duplicated  ", format!("{} more, in copies of {files}", bytes(shipped.duplicated)));
    }
    let row = |holder: &ShippedGroup| [bytes(holder.total), bytes(holder.exclusive), holder.name.clone()];
    table(out, ["total", "only here", "root"], &shipped.roots, limit, row);
    table(out, ["total", "only here", "bundle"], &shipped.bundles, limit, row);
    let row = |file: &SharedAsset| [bytes(file.wasted()), grouped(file.copies), with_holders(file)];
    table(out, ["wasted", "copies", "duplicated"], &duplicated, limit, row);
    let row = |file: &SharedAsset| [bytes(file.asset.size), grouped(file.holders), file.asset.path.to_string()];
    table(out, ["size", "roots", "shared, and stored once"], &stored_once, limit, row);

    if let Some((first, others)) = shipped.incomplete.split_first() {
        out.warn(format!("the sizes may be too low: {first}").replace("\n  ", "\n"));
        if !others.is_empty() {
            out.note(format!("and {}; `--json` lists all", counted(others.len() as u64, "more warning")));
        }
    }
    Ok(())
}

fn with_holders(file: &SharedAsset) -> String {
    let named = &file.held_by[..file.held_by.len().min(HOLDERS_SHOWN)];
    let rest = file.holders - named.len() as u64;
    let more = if rest > 0 { format!(" and {} more", grouped(rest)) } else { String::new() };
    format!("{}  (in {}{more})", file.asset.path, named.join(", "))
}

/// Prints the first `limit` of `items`, as two figures and a name each.
fn table<T>(out: &Output, headings: [&str; 3], items: &[T], limit: usize, row: impl Fn(&T) -> [String; 3]) {
    if items.is_empty() || limit == 0 {
        return;
    }
    let line = |[first, second, name]: [String; 3]| format!("{first:>10}  {second:>10}  {name}");
    out.line("");
    out.captioned(line(headings.map(str::to_owned)), "");
    items.iter().take(limit).for_each(|item| out.line(line(row(item))));
    if items.len() > limit {
        out.captioned(format!("{:24}and {} more", "", grouped((items.len() - limit) as u64)), "");
    }
}

pub(super) fn dupes(context: &Context, with_sizes: bool) -> Result<()> {
    let (db, out) = (context.fresh()?, &context.out);
    if out.is_json() {
        let groups = db.dupes_with_usage()?.into_iter().map(wire::list);
        out.json(&groups.collect::<Vec<Vec<wire::weight::Duplicate>>>());
    } else if with_sizes || out.is_terminal() {
        let print = |group: &[Duplicate], size: u64, wasted: u64| {
            out.captioned(format!("{} copies of {}, {} wasted", group.len(), bytes(size), bytes(wasted)), "");
            group.iter().for_each(|copy| out.captioned(caption(copy), &copy.asset.path));
        };
        print_groups(out, &db.dupes_with_usage()?, |copy| &copy.asset, print);
    } else {
        print_groups(
            out,
            &db.dupes()?,
            |asset| asset,
            |group, _, _| group.iter().for_each(|asset| out.line(&asset.path)),
        );
    }
    Ok(())
}

fn caption(copy: &Duplicate) -> String {
    let usage = if copy.usage == AssetUsage::Unknown { "" } else { copy.usage.as_str() };
    format!("  {usage:<8}{:>10}  ", counted(copy.users, "user"))
}

/// `print` gets each group, the size of one copy, and the bytes that the others waste.
fn print_groups<T>(out: &Output, groups: &[Vec<T>], asset: impl Fn(&T) -> &Asset, print: impl Fn(&[T], u64, u64)) {
    let mut all_wasted = 0_u64;
    for (index, group) in groups.iter().enumerate() {
        let size = asset(&group[0]).size;
        let wasted = size.saturating_mul(group.len() as u64 - 1);
        all_wasted = all_wasted.saturating_add(wasted);
        if index > 0 {
            out.line("");
        }
        print(group, size, wasted);
    }
    out.note(format!("{} of equal files, {} wasted", counted(groups.len() as u64, "group"), bytes(all_wasted)));
}
