//! A mail in a pipermail archive is read together with the attachments that it links. Those lie in
//! files of their own, and may come, change or go while the mail's file stays as it is.

use std::path::Path;

use hunkmail_parse::{Id, Source};
use hunkmail_sources::RawMail;
use hunkmail_sources::pipermail::{attachment_links, find_attachment};
use xxhash_rust::xxh3::xxh3_64;

use crate::derivation::MailParser;
use crate::stored::ledger::FileStamp;

/// What one mail links.
#[derive(Default)]
pub struct Linked {
    /// For the ledger: each link, and after a space the stamp of its file, if it has one.
    pub states: Vec<String>,
    /// The ids that the mail gives without its attachments, if it has any.
    pub former_ids: Vec<Id>,
}

impl Linked {
    /// It must come before the mail is parsed, so that a write in between is seen next time.
    pub fn of(mail: &RawMail, parser: MailParser) -> Linked {
        let mut linked = Linked::default();
        if mail.place.member.is_some() {
            return linked;
        }
        for link in attachment_links(&mail.bytes) {
            // Most are the HTML form of the mail, which is never read.
            if !link.ends_with(".html") {
                linked.states.push(state_of(&mail.place.path, link));
            }
        }
        if linked.states.iter().any(|state| state.contains(' '))
            && let Ok(records) = parser(&mail.bytes, &Source::default())
        {
            linked.former_ids = records.iter().map(|record| record.id).collect();
        }
        linked
    }
}

/// Whether any attachment of the file's mails is no longer as the ledger has it.
pub fn have_changed(file: &Path, states: &[String]) -> bool {
    states.iter().any(|state| {
        let link = state.split(' ').next().unwrap_or_default();
        state_of(file, link) != *state
    })
}

fn state_of(file: &Path, link: &str) -> String {
    let Some(Ok(metadata)) = find_attachment(file, link).map(|path| path.metadata()) else {
        return link.into();
    };
    let stamp = postcard::to_stdvec(&FileStamp::of(&metadata)).unwrap_or_default();
    format!("{link} {:x}", xxh3_64(&stamp))
}
