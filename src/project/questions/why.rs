//! The shortest chain of references from one asset to another.

use std::collections::VecDeque;

use super::survey::Survey;
use crate::model::{Asset, AssetRef, Direction, Edge, EdgeKind, Result};
use crate::project::AssetDb;

/// How one asset comes to need another.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Chain {
    /// From the first to the last.
    pub assets: Vec<Asset>,
    /// Where each asset but the last names the next. The step from a folder to a file in it has no line.
    pub steps: Vec<Edge>,
}

impl AssetDb {
    /// The shortest chain of references from `from` to `to`; `None` if `from` does not need it.
    ///
    /// # Errors
    /// [`NotFound`](crate::Error::NotFound) or [`NotIndexed`](crate::Error::NotIndexed).
    pub fn why<'a, 'b>(&self, from: impl Into<AssetRef<'a>>, to: impl Into<AssetRef<'b>>) -> Result<Option<Chain>> {
        let (from, to) = (from.into(), to.into());
        self.with_survey(|survey| shortest(survey, &[survey.reader.resolve(from)?], survey.reader.resolve(to)?))
    }

    /// The shortest chain to `asset` from any of the roots that [`unused`](Self::unused) starts
    /// from; `None` if none reaches it.
    ///
    /// # Errors
    /// As [`why`](Self::why) and [`unused`](Self::unused).
    pub fn why_used<'a>(&self, asset: impl Into<AssetRef<'a>>) -> Result<Option<Chain>> {
        let asset = asset.into();
        self.with_survey(|survey| shortest(survey, &self.roots(survey.reader)?.ids()?, survey.reader.resolve(asset)?))
    }
}

fn shortest(survey: &Survey, starts: &[i64], goal: i64) -> Result<Option<Chain>> {
    let mut came_from = survey.table(None);
    starts.iter().for_each(|&id| came_from[id as usize] = Some(id));
    let mut open = VecDeque::from(starts.to_vec());
    while let Some(id) = open.pop_front().filter(|_| came_from[goal as usize].is_none()) {
        let mut fresh: Vec<_> = survey.deps(id).filter(|&next| came_from[next as usize].is_none()).collect();
        // Ids depend on the catalog's history, and the answer must not.
        fresh.sort_unstable_by_key(|&next| &survey.node(next).path);
        fresh.dedup();
        fresh.iter().for_each(|&next| came_from[next as usize] = Some(id));
        open.extend(fresh);
    }
    if came_from[goal as usize].is_none() {
        return Ok(None);
    }
    let before = |&id: &i64| came_from[id as usize].filter(|&before| before != id);
    let mut ids: Vec<_> = std::iter::successors(Some(goal), before).collect();
    ids.reverse();
    let steps = ids.windows(2).map(|pair| step(survey, pair[0], pair[1])).collect::<Result<_>>()?;
    Ok(Some(Chain { assets: survey.reader.assets(ids)?, steps }))
}

fn step(survey: &Survey, from: i64, to: i64) -> Result<Edge> {
    let edges = survey.reader.edges(Some((from, Direction::Deps)))?;
    let (from, to) = (survey.node(from).path.clone(), survey.node(to).path.clone());
    let written = edges.into_iter().find(|edge| edge.to == to);
    Ok(written.unwrap_or(Edge { file: from.clone(), from, to, kind: EdgeKind::Reference, line: None, file_id: None }))
}
