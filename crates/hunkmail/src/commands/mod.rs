//! One file for each command.

pub mod check;
pub mod completions;
pub mod fetch;
pub mod forget;
pub mod index;
pub mod log;
pub mod man;
pub mod parse;
pub mod reindex;
pub mod search;
pub mod serve;
pub mod show;
pub mod stats;
pub mod status;
pub mod thread;

use hunkmail_query::{Query, QueryError, quote};

/// A query as the shell hands it over.
#[derive(clap::Args)]
pub struct QueryArguments {
    /// Words and field:value terms; with none, every record matches
    #[arg(value_name = "QUERY")]
    terms: Vec<String>,
    /// Text in an added line, taken literally
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    added: Vec<String>,
    /// Text in a removed line, taken literally
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    removed: Vec<String>,
    /// Part of a path, taken literally
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    path: Vec<String>,
    /// Part of the author's name, address or login, taken literally
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    author: Vec<String>,
}

impl QueryArguments {
    fn parse(&self) -> Result<Query, QueryError> {
        let flags = [
            ("added", &self.added),
            ("removed", &self.removed),
            ("path", &self.path),
            ("author", &self.author),
        ];
        let terms = flags.iter().flat_map(|(field, values)| {
            values
                .iter()
                .map(move |value| format!("{field}:{}", quote(value)))
        });
        Query::from_arguments(&self.terms, &terms.collect::<Vec<_>>())
    }
}

/// Says how the query was read, since that is the usual surprise.
fn no_match(query: &Query) -> crate::Outcome {
    crate::terminal::note(format_args!("no match for {query}"));
    crate::Outcome::NoMatch
}
