//! Reads commit mail and patch mail into structured changes.
//!
//! ```
//! let mail = b"From: Ada <ada@example.org>
//! Date: Mon, 3 Jun 2024 09:00:00 +0200
//! Subject: [PATCH] lamp: turn more slowly
//!
//! ---
//! --- a/lamp.c
//! +++ b/lamp.c
//! @@ -1 +1 @@
//! -int period = 8;
//! +int period = 12;
//! ";
//! let records = hunkmail_parse::parse_mail(mail)?;
//! let patch = &records[0];
//! assert_eq!(patch.title.as_deref(), Some("lamp: turn more slowly"));
//! assert_eq!(patch.files[0].path, "lamp.c");
//! assert_eq!(patch.files[0].added_lines().collect::<Vec<_>>(), ["int period = 12;"]);
//! # Ok::<(), hunkmail_parse::Error>(())
//! ```
//!
//! [`parse_mail`] reads one mail or saved page, and [`read_path`] a whole archive.
//! What a mail does not say is `None`; what had to be repaired is in [`Record::warnings`].

mod budget;
mod charset;
mod containers;
mod copies;
mod dialect;
mod diff;
mod error;
mod export;
mod field;

mod log;
mod mail;
mod page;
mod reader;
mod record;
mod subject;
mod text;

pub use charset::charset_of;
pub use containers::{parse_mail_at, read_path};
pub use dialect::dialect_names;
pub use error::{Error, Refusal};
pub use export::{Defect, PatchOutcome};
pub use field::date::Date;
pub use mail::mime::charset_of_mail;

pub use copies::likely::likely_at_signs;
pub use field::mask::masked_at_signs;
pub use field::person::Person;
pub use field::trailers::is_trailer;
pub use mail::envelope::list_name;
pub use mail::footer::without_footer;
pub use mail::restore::{ScrubbedAttachment, scrubbed_attachments};
pub use record::{
    File, Hunk, Id, Kind, Line, Record, Revision, Series, Source, Standing, Status, Warning,
};
pub use subject::project_of_list;

/// Reads one mail, or one saved web page, into a record for each change that it holds.
///
/// A mail without a change gives one record of [`Kind::Mail`].
pub fn parse_mail(bytes: &[u8]) -> Result<Vec<Record>, Error> {
    Ok(reader::read(bytes, None)?.records)
}
