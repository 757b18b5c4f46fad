//! `search --threads`: one row for each thread that has hits.

use anyhow::Result;
use hunkmail_answers::search::first_record;
use hunkmail_archive::Index;
use hunkmail_engine::HitsByThread;
use hunkmail_view::json::{self, ThreadHitsJson};
use hunkmail_view::label;
use hunkmail_words::count;

use crate::terminal::output::Output;
use crate::terminal::theme::Look;

#[derive(Clone, Copy)]
pub enum ThreadRowFormat {
    Text,
    Json,
}

pub fn print(
    index: &Index,
    threads: &HitsByThread,
    form: ThreadRowFormat,
    mut out: Output,
) -> Result<()> {
    for row in &threads.rows {
        let first = first_record(index, row)?;
        match form {
            ThreadRowFormat::Json => {
                out.write(json::line(&ThreadHitsJson::new(&first, row.hits)))?
            }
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
