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

mod container;
mod date;
mod dialect;
mod diff;
mod error;
mod export;
mod identity;
mod limits;
mod mail;
mod person;
mod record;
mod subject;
mod text;
mod trailers;

use std::ops::ControlFlow;
use std::path::Path;

pub use date::Date;
pub use error::{Error, Refusal};
pub use identity::Id;
pub use person::Person;
pub use record::{File, Hunk, Kind, Line, Record, Revision, Series, Source, Status, Warning};

/// What hunkmail's other crates need. Not part of the stable API.
#[doc(hidden)]
pub mod internal {
    pub use crate::container::inbox::{Inbox, InboxChanges};
    pub use crate::container::walk::{Unit, units};
    pub use crate::container::{Layout, RawMail, Sink, read_file, read_records};
    pub use crate::export::{has_change_for_git, mbox_entry};
    pub use crate::identity::{page_twin_key, patch_id};
    pub use crate::limits::MAX_MAIL_BYTES;
    pub use crate::subject::project_of_list;
    pub use crate::trailers::is_trailer;
}

/// Reads one mail, or one saved web page, into a record for each change that it holds.
///
/// A mail without a change gives one record of [`Kind::Mail`].
pub fn parse_mail(bytes: &[u8]) -> Result<Vec<Record>, Error> {
    mail::records(bytes).map(|(records, _)| records)
}

/// Reads a file, folder or public-inbox repository, and hands over each record in order.
///
/// A file or mail that cannot be read is handed over as an error, and the reading goes on
/// until `each` breaks.
pub fn read_path(path: &Path, mut each: impl FnMut(Result<Record, Error>) -> ControlFlow<()>) {
    let _ = container::walk::units(path).try_for_each(|unit| match unit {
        Ok(unit) => container::read_records(&unit, &mut each),
        Err(error) => each(Err(error)),
    });
}
