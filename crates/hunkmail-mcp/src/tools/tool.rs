//! What every tool has, and how the protocol gets to know it.

use anyhow::{Result, bail};
use hunkmail_archive::Index;
use hunkmail_commits::resolve_threads;
use hunkmail_query::Query;
use hunkmail_recover::TimelineCache;
use rmcp::handler::server::common::schema_for_type;
use rmcp::model::{JsonObject, Tool as ToolDefinition, ToolAnnotations};
use rmcp::schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::paging::page::Page;

pub const ANY_NAME: &str = "A record's id, a Message-ID, a commit's hash or its start, r123 in Subversion, \
    or a tag or branch of an indexed repository";

/// It is implemented by a tool's arguments.
pub trait Tool: DeserializeOwned + JsonSchema + 'static {
    const NAME: &str;

    fn description() -> String;

    /// Offers the page what the command prints as JSON, from the first line on.
    fn run(self, call: &Call, page: &mut Page) -> Result<()>;
}

/// What one call may read.
pub struct Call<'a> {
    /// It gives up once the call is cancelled.
    pub index: &'a Index,
    pub timeline: &'a TimelineCache,
}

impl Call<'_> {
    /// Ready to run.
    pub fn query(&self, text: &str) -> Result<Query> {
        let query = Query::parse(text)?;
        resolve_threads(self.index, &query)?;
        query.give_up_at(self.index.deadline());
        Ok(query)
    }
}

/// As on the command line, 0 asks for as many as there can be.
pub fn limit_or(limit: Option<usize>, default: usize) -> usize {
    /// More rows than fit any page.
    const MOST: usize = 1000;
    match limit {
        None => default,
        Some(0) => MOST,
        Some(limit) => limit.min(MOST),
    }
}

/// A row of the table of tools.
pub struct ToolEntry {
    pub name: &'static str,
    pub definition: fn() -> ToolDefinition,
    pub run: fn(JsonObject, &Call, &mut Page) -> Result<()>,
}

impl ToolEntry {
    pub const fn of<T: Tool>() -> ToolEntry {
        ToolEntry {
            name: T::NAME,
            definition: definition::<T>,
            run: run::<T>,
        }
    }
}

fn definition<T: Tool>() -> ToolDefinition {
    let mut schema = JsonObject::clone(&schema_for_type::<T>());
    schema.remove("title");
    schema["properties"]["cursor"] = json!({
        "type": ["string", "null"],
        "description": "To go on with an earlier answer: its next_cursor, or a cursor from its shortened. \
            Keep the other arguments the same.",
    });
    schema["properties"]["fields"] = json!({
        "type": ["array", "null"],
        "items": {"type": "string"},
        "description": "Give only these fields of each result, besides id and message_id. That saves most of the room.",
    });
    let annotations = ToolAnnotations::new().read_only(true).open_world(false);
    ToolDefinition::new(T::NAME, T::description(), schema).with_annotations(annotations)
}

fn run<T: Tool>(arguments: JsonObject, call: &Call, page: &mut Page) -> Result<()> {
    match serde_json::from_value::<T>(Value::Object(arguments)) {
        Ok(tool) => tool.run(call, page),
        Err(cause) => bail!(
            "{cause}; {} takes {}",
            T::NAME,
            signature(&definition::<T>())
        ),
    }
}

/// `limit (integer), query (string)`. serde does not say which argument has the wrong type.
fn signature(tool: &ToolDefinition) -> String {
    let mut arguments = Vec::new();
    for (name, schema) in tool.input_schema["properties"]
        .as_object()
        .into_iter()
        .flatten()
    {
        let kind = schema["type"].get(0).unwrap_or(&schema["type"]);
        arguments.push(format!("{name} ({})", kind.as_str().unwrap_or_default()));
    }
    arguments.join(", ")
}
