//! What every tool shares: its definition, the way from arguments to an answer, and the meaning of a path.

use rmcp::handler::server::common::schema_for_type;
use rmcp::model::{JsonObject, ToolAnnotations};
use rmcp::schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::json;

use super::paging::{self, Answer, Paging};
use crate::wire::{self, ErrorBody, Failure};
use crate::{AssetDb, AssetRef, Error, ProblemCode, Result, SyncOptions, Value};

/// What a tool does with the project.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Effect {
    /// Asks the catalog, which is brought up to date first.
    Query,
    /// Reads the files for itself.
    Inspection,
    Edit,
}

/// A tool's arguments. Their doc comments are what an agent reads about it.
pub(super) trait Arguments: DeserializeOwned + JsonSchema + 'static {
    fn run(self, project: &Project, paging: &Paging) -> Result<Answer>;
}

#[derive(Clone, Copy)]
pub(super) struct Tool {
    pub name: &'static str,
    pub effect: Effect,
    schema: fn() -> JsonObject,
    run: fn(&Project, JsonObject, &Paging) -> Result<Answer>,
}

impl Tool {
    pub fn new<A: Arguments>(name: &'static str, effect: Effect) -> Self {
        let run = |project: &Project, arguments, paging: &Paging| parse::<A>(arguments)?.run(project, paging);
        Self { name, effect, schema: schema::<A>, run }
    }

    pub fn definition(&self) -> rmcp::model::Tool {
        let mut input = (self.schema)();
        let description = input.remove("description").and_then(|text| Some(text.as_str()?.replace('\n', " ")));
        if let Value::Object(properties) = input.entry("properties").or_insert(json!({}))
            && let Some(Value::Object(paging)) = schema::<Paging>().remove("properties")
        {
            properties.extend(paging);
        }
        let hints = ToolAnnotations::new().read_only(self.effect != Effect::Edit).open_world(false);
        rmcp::model::Tool::new(self.name, description.unwrap_or_default(), input).with_annotations(hints)
    }

    /// The answer, or the document of a failure.
    pub fn call(&self, project: &Project, arguments: JsonObject) -> Result<Value, Value> {
        self.answer(project, arguments).map_err(|error| {
            let mut document = json!(ErrorBody::from(Failure::from(&error)));
            paging::shorten_error(&mut document["error"]);
            document
        })
    }

    fn answer(&self, project: &Project, arguments: JsonObject) -> Result<Value> {
        let (paging, own) = arguments.into_iter().partition(|(name, _)| Paging::NAMES.contains(&name.as_str()));
        let paging: Paging = parse(paging)?;
        let mut warnings = Vec::new();
        let is_query = self.effect == Effect::Query;
        let db = if is_query { project.db.for_queries()? } else { project.db.clone() };
        let project = &Project::new(db, project.sync.clone());
        if is_query {
            let report = project.db.refresh()?;
            let unread = report.problems.into_iter().filter(|problem| problem.code == ProblemCode::Unreadable);
            warnings.extend(unread.map(|problem| json!(wire::Problem::from(problem))));
            warnings.extend(report.notes.into_iter().map(|note| json!({ "message": note })));
        }
        paging.apply((self.run)(project, own, &paging)?.with_warnings(warnings))
    }
}

fn schema<A: JsonSchema + 'static>() -> JsonObject {
    let mut schema = JsonObject::clone(&schema_for_type::<A>());
    // Every definition is in the agent's context all the time.
    schema.retain(|name, _| !["$schema", "title"].contains(&name.as_str()));
    let properties = schema.get_mut("properties").and_then(Value::as_object_mut).into_iter().flatten();
    properties.filter_map(|(_, property)| property.as_object_mut()).for_each(make_portable);
    schema
}

/// Some clients refuse a list of types, or a format such as `uint`. An argument that is optional need not be nullable.
fn make_portable(property: &mut JsonObject) {
    property.retain(|name, _| name != "format");
    if let Some(kind) = property.get("type").and_then(|kinds| kinds.get(0)).cloned() {
        property.insert("type".to_owned(), kind);
    }
}

fn parse<A: DeserializeOwned>(arguments: JsonObject) -> Result<A> {
    serde_json::from_value(arguments.into()).map_err(|error| Error::invalid(format!("bad arguments: {error}")))
}

/// One name or several.
#[derive(Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a string, or an array of strings")]
#[schemars(crate = "rmcp::schemars", inline, description = "")]
pub(super) enum Names {
    One(String),
    Several(Vec<String>),
}

impl Default for Names {
    fn default() -> Self {
        Self::Several(Vec::new())
    }
}

impl Names {
    pub fn iter(&self) -> impl Iterator<Item = &str> {
        let names = match self {
            Self::One(name) => std::slice::from_ref(name),
            Self::Several(names) => names,
        };
        names.iter().map(String::as_str)
    }
}

pub(super) struct Project {
    pub db: AssetDb,
    pub sync: SyncOptions,
    root: String,
}

impl Project {
    pub fn new(db: AssetDb, sync: SyncOptions) -> Self {
        Self { root: db.root().to_string_lossy().into_owned(), db, sync }
    }

    /// A name as the library takes it. Agents often give a file's absolute path.
    pub fn name<'a>(&self, given: &'a str) -> &'a str {
        given.strip_prefix(&self.root).and_then(|rest| rest.strip_prefix(['/', '\\'])).unwrap_or(given)
    }

    pub fn assets<'a>(&self, given: &'a Names) -> Result<Vec<AssetRef<'a>>> {
        let assets: Vec<_> = given.iter().map(|name| AssetRef::from(self.name(name))).collect();
        if assets.is_empty() {
            return Err(Error::invalid("`asset` is empty; name at least one by path or GUID"));
        }
        Ok(assets)
    }
}
