//! `data/marks.txt`: the states that `hunkmail mark` has set.
//!
//! ```text
//! 287ef842a2fd04dd rejected
//! 287ef842a2fd04dd none
//! ```
//!
//! Lines are only ever appended, so two commands at once lose nothing. A record's last line counts.

use std::fmt::Write;

use hunkmail_engine::{Engine, Marks};
use hunkmail_index::text_file;
use hunkmail_parse::Id;
use hunkmail_query::State;

use crate::archive::Archive;
use crate::error::Result;

/// Takes a mark away.
pub const NO_MARK: &str = "none";

struct MarkLine {
    id: Id,
    state: Option<State>,
}

impl MarkLine {
    fn parse(line: &str) -> Option<MarkLine> {
        let (id, name) = line.split_once(char::is_whitespace)?;
        let id = id.parse().ok()?;
        let name = name.trim().to_lowercase();
        let state = State::named(&name).filter(|state| Marks::STATES.contains(state));
        (state.is_some() || name == NO_MARK).then_some(MarkLine { id, state })
    }
}

/// The marks, under the ids that their records have now.
pub(crate) fn read(archive: &Archive, engine: &dyn Engine) -> Result<Marks> {
    let expected = "an id, and then applied, rejected, deferred, open or none";
    let mut lines = text_file::read_lines(&archive.marks_file(), expected, MarkLine::parse)?;
    let ids: Vec<Id> = lines.iter().map(|line| line.id).collect();
    // An upgrade may have changed some ids. Asking that is far cheaper than looking each one up.
    if !ids.is_empty() && !engine.successors(&ids)?.is_empty() {
        let handles = engine.with_ids(&ids)?;
        let found: Vec<_> = handles.iter().flatten().copied().collect();
        let mut present_ids = engine.ids(&found)?.into_iter();
        for (line, handle) in lines.iter_mut().zip(handles) {
            if handle.is_some() {
                line.id = present_ids.next().unwrap_or(line.id);
            }
        }
    }
    let mut marks = Marks::default();
    for MarkLine { id, state } in lines {
        match state {
            Some(state) => marks.0.insert(id, state),
            None => marks.0.remove(&id),
        };
    }
    Ok(marks)
}

/// Gives the records a mark, or with `None` takes theirs away.
pub fn set_marks(archive: &Archive, ids: &[Id], state: Option<State>) -> Result<()> {
    let mut text = String::new();
    for id in ids {
        let _ = writeln!(text, "{id} {}", state.map_or(NO_MARK, State::name));
    }
    Ok(text_file::append(&archive.marks_file(), &text)?)
}
