//! What a downloaded file holds. A server may answer "200 OK" with a login page, with nothing, or
//! with the same bytes as last time.

use std::fs::File;
use std::io;
use std::ops::ControlFlow;
use std::path::Path;

use hunkmail_parse::{Source, parse_mail_at};
use hunkmail_sources::{Cause, RawMail, read_file};

use crate::page::is_markup;

pub enum Content {
    Mail,
    Empty,
    NotMail { cause: String },
}

impl Content {
    /// The first mail decides, but the file is read to its end, which shows up a cut archive.
    pub fn of(path: &Path) -> Content {
        let mut content = None;
        let read = read_file(path, 0, &mut |mail| {
            if content.is_none() {
                content = Some(Content::beginning_with(mail));
            }
            ControlFlow::Continue(())
        });
        match read {
            Ok(_) => content.unwrap_or(Content::Empty),
            Err(error) => Content::not_mail(error.cause),
        }
    }

    /// A damaged or oversized mail is still mail; `index` reports it.
    fn beginning_with(first: Result<RawMail, hunkmail_sources::Error>) -> Content {
        let bytes = match first {
            Ok(mail) => mail.bytes,
            Err(error) if matches!(error.cause, Cause::BinaryData) => {
                return Content::not_mail(error.cause);
            }
            Err(_) => return Content::Mail,
        };
        if is_markup(&bytes) {
            return Content::not_mail("it is a web page, perhaps a login page or a bot challenge");
        }
        if bytes.trim_ascii().is_empty() {
            return Content::Empty;
        }
        if let Err(error) = parse_mail_at(&bytes, &Source::default())
            && let hunkmail_parse::Error::NotMail(_) = error.cause()
        {
            return Content::not_mail(error.cause());
        }
        Content::Mail
    }

    fn not_mail(cause: impl ToString) -> Content {
        Content::NotMail {
            cause: cause.to_string(),
        }
    }
}

pub fn have_same_bytes(a: &Path, b: &Path) -> io::Result<bool> {
    Ok(a.metadata()?.len() == b.metadata()?.len() && hash(a)? == hash(b)?)
}

fn hash(path: &Path) -> io::Result<blake3::Hash> {
    let mut hasher = blake3::Hasher::new();
    hasher.update_reader(File::open(path)?)?;
    Ok(hasher.finalize())
}
