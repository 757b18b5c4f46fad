//! The tool `stats`.

use anyhow::{Error, Result};
use hunkmail_answers::search::advice;
use hunkmail_answers::stats::{KEYS, StatsTable, key_named};
use rmcp::schemars::JsonSchema;
use serde::Deserialize;

use super::tool::{Call, Tool, limit_or};
use crate::paging::page::Page;

const DEFAULT_LIMIT: usize = 50;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(crate = "rmcp::schemars")]
pub struct StatsTool {
    /// The records to count, as for search. The default is all.
    #[serde(default)]
    query: String,
    #[schemars(description = format!(
        "What each row stands for: {}. Or two of them, as in \"author,year\". The default is author.",
        KEYS.map(|(name, _)| name).join(", ")
    ))]
    by: Option<String>,
    /// The most rows in this answer. The default is 50.
    limit: Option<usize>,
}

impl Tool for StatsTool {
    const NAME: &str = "stats";

    fn description() -> String {
        "Count a query's records, and their added and removed lines, by person, period, path, list, thread or \
        state. Periods come in order, and other rows with the most records first. Every reply and each version of a \
        patch is a record, so add kind:commit to count what landed. By reviewer, records are the changes \
        that they gave a trailer, with all versions counted once; dates are the change's, not the review's. The key of a \
        thread is the id of its first mail, and versions that were sent apart count apart; search with threads gives \
        their titles. A key is null where records lack it, as the list of a repository's commits. By year, kind:patch \
        shows which years the mail covers."
            .into()
    }

    fn run(self, call: &Call, page: &mut Page) -> Result<()> {
        let mut by = Vec::new();
        for name in self.by.as_deref().unwrap_or("author").split(',') {
            by.push(key_named(name.trim()).map_err(Error::msg)?);
        }
        let query = call.query(&self.query)?;
        let table = StatsTable::of(call.index, &query, &by, usize::MAX)?;
        page.notes
            .extend(advice(call.index, &query, !table.is_empty()));
        page.limit = limit_or(self.limit, DEFAULT_LIMIT);
        match table {
            StatsTable::Rows(rows) => page.offer_all(rows.iter()),
            StatsTable::Pairs(rows) => page.offer_all(rows.iter()),
        }
    }
}
