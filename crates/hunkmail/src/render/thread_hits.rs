//! `search --threads`: one row for each thread that has hits.

use anyhow::Result;
use hunkmail_archive::Index;
use hunkmail_engine::{Detail, HitsByThread};
use hunkmail_view::json::{self, RecordJson};
use hunkmail_view::label;
use hunkmail_words::count;
use serde::Serialize;

use crate::terminal::output::Output;
use crate::terminal::theme::Look;

#[derive(Clone, Copy)]
pub enum ThreadRowFormat {
    Text,
    Json,
}

#[derive(Serialize)]
struct ThreadJson<'a> {
    hits: usize,
    #[serde(flatten)]
    first: RecordJson<'a>,
}

/// Each thread is shown by its first record, whether or not that is a hit.
pub fn print(
    index: &Index,
    threads: &HitsByThread,
    form: ThreadRowFormat,
    mut out: Output,
) -> Result<()> {
    for row in &threads.rows {
        let Some(first) = index.with_id(row.thread, Detail::Head)? else {
            anyhow::bail!(
                "the thread {} has lost its first mail; run `hunkmail reindex`",
                row.thread
            );
        };
        match form {
            ThreadRowFormat::Json => out.write(json::line(&ThreadJson {
                hits: row.hits,
                first: RecordJson::head(&first),
            }))?,
            ThreadRowFormat::Text => {
                let mut line = out.printer();
                line.push(Look::Id, format!("{} ", first.id));
                line.push(Look::Date, format!("{} ", label::day(&first)));
                line.push(Look::Person, format!("{}: ", label::author(&first)));
                line.push(Look::Plain, label::title(&first));
                let (nature, hits) = (label::nature(&first), count(row.hits, "hit"));
                line.push_line(Look::Faint, format!(" ({nature}) {hits}"))?;
            }
        }
    }
    Ok(out.finish()?)
}
