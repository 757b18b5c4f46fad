//! One way of turning mail into what an archive stores.

use hunkmail_engine::Relations;
use hunkmail_parse::{Record, Source};
use hunkmail_sources::RawMail;

/// Raise this whenever the same mail gives other records, terms or keys than before. Archives then
/// count their records as stale, and the next `index` reads them again.
pub const DERIVATION_VERSION: u32 = 9;

/// Reads one raw mail.
pub type MailParser = fn(&[u8], &Source) -> Result<Vec<Record>, hunkmail_parse::Error>;

/// The parser and the relations, with the version that stands for both.
#[derive(Clone, Copy)]
pub struct Derivation {
    /// What is stored with each record.
    pub version: u32,
    /// From a raw mail to its records.
    pub parser: MailParser,
    /// From a record to its keys and derived facts.
    pub relations: &'static dyn Relations,
}

impl Derivation {
    /// That of this release.
    pub fn current(relations: &'static dyn Relations) -> Derivation {
        Derivation {
            version: DERIVATION_VERSION,
            parser: hunkmail_parse::parse_mail_at,
            relations,
        }
    }
}

/// Where the mail is from, as the parser wants it.
pub fn source_of(mail: &RawMail) -> Source {
    let mut source = Source::default();
    source.path = mail.place.path.clone();
    source.member = mail.place.member.clone();
    source.offset = mail.place.offset;
    source.list = mail.list.clone();
    source
}
