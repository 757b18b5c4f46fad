//! The people whose verdict on a change a record carries.

use hunkmail_parse::{Kind, Person, Record};

use super::reply::Offer;
use super::trailer::Trailer;

/// Whether the record is a change or a reply to one shows only in its thread, so it has both lists.
#[derive(Default)]
pub struct Verdicts {
    /// Those that its message names as its own reviewers.
    pub received: Vec<Person>,
    /// Its writer, if they judge the patch that it answers.
    pub given: Vec<Person>,
}

impl Verdicts {
    /// The record must be whole.
    pub fn of(record: &Record) -> Verdicts {
        let mut verdicts = Verdicts::default();
        if record.kind != Kind::Mail {
            let trailers = record.message.lines().filter_map(Trailer::parse_verdict);
            verdicts
                .received
                .extend(trailers.filter_map(|trailer| trailer.person));
        }
        if record.kind == Kind::Mail || record.has_reply_subject() {
            for trailer in Offer::of(record).valid {
                if trailer.verdict().is_some() {
                    verdicts.given.extend(trailer.person);
                }
            }
        }
        verdicts
    }
}
