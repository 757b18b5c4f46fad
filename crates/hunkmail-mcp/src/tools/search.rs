//! The tool `search`. Its description teaches the query language.

use std::convert::identity;
use std::ops::ControlFlow;

use anyhow::{Result, bail};
use hunkmail_answers::search::{advice, first_record};
use hunkmail_commits::first_announcement;
use hunkmail_engine::{Records, Search};
use hunkmail_parse::Record;
use hunkmail_query::{FIELDS, Query};
use hunkmail_view::json::{RecordJson, ThreadHitsJson};
use hunkmail_view::{HitOrder, label};
use rmcp::schemars::JsonSchema;
use serde::Deserialize;

use super::tool::{Call, Tool, limit_or};
use crate::paging::page::{PAGE_BYTES, Page, ResultTooLarge};

const DEFAULT_LIMIT: usize = 20;
/// One large patch must not take the room of all the hits behind it.
const HIT_BYTES: usize = PAGE_BYTES / 4;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(crate = "rmcp::schemars")]
pub struct SearchTool {
    #[schemars(description = format!("The terms. An empty query matches everything. The fields:\n{}", label::query_fields()))]
    query: String,
    /// The default is newest, by the author's date.
    #[schemars(extend("enum" = ["newest", "oldest", "relevance", null]))]
    sort: Option<String>,
    /// The most hits in this answer. The default is 20.
    limit: Option<usize>,
    /// Give only the number of hits.
    #[serde(default)]
    count: bool,
    /// Give one row for each thread that has hits: its first mail, and in hits their number. A version of a series that was sent apart is a thread of its own.
    #[serde(default)]
    threads: bool,
    /// Add each hit's text and hunks.
    #[serde(default)]
    full: bool,
}

impl Tool for SearchTool {
    const NAME: &str = "search";

    fn description() -> String {
        let fields = Vec::from_iter(FIELDS.iter().map(|field| field.name)).join(" ");
        format!(
            "Find commits, patches and mails, newest first. Each hit has its id, message_id, author, dates, \
            states, files, and in matches the lines that match. Pass its id to show, thread, series or dig. \
            For a short list, give fields such as kind, date, author_name, title.\n\n\
            A query is terms that must all match. A term is a word, \"a phrase\", a prefix*, field:text, \
            field:\"literal text\" or field:/regex/. Combine terms with OR, NOT and ( ). A word is looked for \
            whole, in titles, messages, authors, paths and changed lines. A field's text matches any part of one \
            line, punctuation included; in code and paths, an upper-case letter makes case count. Quote a value \
            that has spaces.\n\n\
            One change is often several records: kind:patch for each version that was posted, and kind:commit \
            for what landed. A reply is kind:mail, or kind:patch if it has a diff; is:reply finds both. unquoted: \
            skips what it quotes. is:open is a latest version that is not known to be applied, withdrawn or rejected.\n\n\
            Examples:\n\
            kind:commit introduced:kfree_rcu\n\
            added:\"->flags &\" path:kernel/sched/ NOT path:test/\n\
            kind:patch author:\"Ada Lind\" date:2021-03..2021-06 is:applied\n\
            is:reply from:ada unquoted:/dead.?lock/ since:2.years.ago\n\
            fixes:80cd7e542c4b OR reverts:80cd7e542c4b\n\n\
            The order is by the author's date, which within a series may not be the order of the commits. So to \
            learn which commit first added a text, look at the first few hits of introduced: with sort oldest.\n\n\
            The argument query explains each of these: {fields}"
        )
    }

    fn run(self, call: &Call, page: &mut Page) -> Result<()> {
        let Some(order) = self
            .sort
            .as_deref()
            .map_or(Some(HitOrder::default()), HitOrder::named)
        else {
            bail!(
                "sort takes {}",
                HitOrder::ALL.map(HitOrder::name).join(", ")
            );
        };
        let query = call.query(&self.query)?;
        page.limit = limit_or(self.limit, DEFAULT_LIMIT);
        page.result_bytes = HIT_BYTES;
        let search = Search {
            sort: order.sort(),
            limit: (!self.count).then_some(page.wanted()),
            ..Search::all(&query)
        };
        let hits = if self.threads {
            self.offer_threads(call.index, &search, page)?
        } else if self.count {
            let hits = call.index.count(&search)?.hits;
            page.offer(&hits)?;
            hits
        } else {
            self.offer_hits(call.index, &search, page)?
        };
        page.notes.extend(advice(call.index, &query, hits > 0));
        Ok(())
    }
}

impl SearchTool {
    fn offer_threads(&self, records: &Records, search: &Search, page: &mut Page) -> Result<usize> {
        let threads = records.hits_by_thread(search)?;
        if self.count {
            page.offer(&threads.rows.len())?;
            return Ok(threads.counts.hits);
        }
        for row in &threads.rows {
            let first = first_record(records, row)?;
            if !page.offer(&ThreadHitsJson::new(&first, row.hits))? {
                break;
            }
        }
        Ok(threads.counts.hits)
    }

    fn offer_hits(&self, records: &Records, search: &Search, page: &mut Page) -> Result<usize> {
        let mut offered = Ok(true);
        let counts = records.search(search, identity, |record| {
            offered = self.offer_hit(records, &record, search.query, page);
            match offered {
                Ok(true) => ControlFlow::Continue(()),
                _ => ControlFlow::Break(()),
            }
        })?;
        offered?;
        Ok(counts.hits)
    }

    fn offer_hit(
        &self,
        records: &Records,
        record: &Record,
        query: &Query,
        page: &mut Page,
    ) -> Result<bool> {
        let repeat_of = first_announcement(records, record)?;
        let hit = if self.full {
            RecordJson::whole_hit(record, query, repeat_of)
        } else {
            RecordJson::hit(record, query, repeat_of)
        };
        match page.offer(&hit) {
            // One such mail must not end every search that finds it.
            Err(error) if error.is::<ResultTooLarge>() => {
                page.notes
                    .push(format!("{} has no matches here: {error}", record.id));
                page.offer(&RecordJson::head(record))
            }
            offered => offered,
        }
    }
}
