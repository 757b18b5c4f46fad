//! The terms and flags that make up a query, which `search`, `stats` and `queue` share.

use hunkmail_query::{Query, QueryError, quote};

// No doc comment: clap would take it for the description of each command that has a query.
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
    pub fn parse(&self) -> Result<Query, QueryError> {
        self.parse_with(&[])
    }

    /// The same, with further terms that hold for the whole query.
    pub fn parse_with(&self, terms: &[&str]) -> Result<Query, QueryError> {
        let from_flags = [
            terms.iter().map(ToString::to_string).collect(),
            literal_terms("added", &self.added),
            literal_terms("removed", &self.removed),
            literal_terms("path", &self.path),
            literal_terms("author", &self.author),
        ];
        Query::from_arguments(&self.terms, &from_flags.concat())
    }
}

fn literal_terms(field: &str, values: &[String]) -> Vec<String> {
    values
        .iter()
        .map(|value| format!("{field}:{}", quote(value)))
        .collect()
}
