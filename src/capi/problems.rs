//! What is wrong with the project's files.

use super::project::{Project, db};
use super::status::{Out, Status, produce};
use super::values::{Array, Text};

#[repr(C)]
pub(super) struct Problem {
    code: Text,
    severity: Text,
    path: Text,
    message: Text,
    line: u32,
    target: Option<Text>,
}

impl From<crate::Problem> for Problem {
    fn from(problem: crate::Problem) -> Self {
        Self {
            code: Text::new(problem.code),
            severity: Text::new(problem.severity),
            path: Text::new(problem.path),
            message: Text::new(problem.message),
            line: problem.line.unwrap_or(0),
            target: problem.target.map(Text::new),
        }
    }
}

#[repr(C)]
struct ProblemList {
    problems: Array<Box<Problem>>,
}

#[unsafe(no_mangle)]
extern "C" fn assetdb_problems(project: Option<&Project>, out: Out<Box<ProblemList>>) -> Status {
    produce(out, || Ok(ProblemList { problems: Array::of(db(project)?.problems()?) }))
}

#[unsafe(no_mangle)]
extern "C" fn assetdb_problem_list_free(list: Option<Box<ProblemList>>) {
    drop(list);
}
