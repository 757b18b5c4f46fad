//! What a downloaded file holds. A server may answer "200 OK" with a login page, with nothing, with
//! half of a month, or with another one.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::ControlFlow;
use std::path::Path;

use chrono::{DateTime, NaiveDate};
use hunkmail_parse::{Source, parse_mail_at};
use hunkmail_sources::{Bundle, Cause, Compression, read_file};
use url::Url;

use crate::error::{Error, Result};
use crate::net::page::is_markup;

const HEAD_BYTES: u64 = 512;
const TAIL_BYTES: u64 = 3;

/// A file that holds mail, or nothing.
pub struct DownloadedMail {
    pub mails: u64,
    pub ending: FileEnding,
    /// When its first and its last mail were sent.
    pub days: Vec<NaiveDate>,
}

/// How a file ends, which is all that shows where a plain mbox was cut.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileEnding {
    /// Unpacking notices a cut.
    Packed,
    /// As every archiver ends a mail.
    BlankLine,
    Line,
    MidLine,
    NoBytes,
}

impl DownloadedMail {
    /// The first mail decides, but the file is read to its end, which shows up a cut archive.
    pub fn of(path: &Path, url: &Url, max_bytes: u64) -> Result<DownloadedMail> {
        let mut mails = 0;
        let mut bytes = 0;
        let mut first = None;
        let mut last = None;
        let read = read_file(path, 0, &mut |mail| {
            mails += 1;
            // A damaged or oversized mail is still mail; `index` reports it.
            let Ok(mail) = mail else {
                return ControlFlow::Continue(());
            };
            bytes += mail.bytes.len() as u64;
            if first.is_none() {
                first = Some(mail.bytes);
            } else {
                last = Some(mail.bytes);
            }
            if bytes > max_bytes {
                return ControlFlow::Break(());
            }
            ControlFlow::Continue(())
        });
        match read.map_err(|error| error.cause) {
            Ok(_) if bytes > max_bytes => return Err(Error::TooLarge(url.into(), max_bytes)),
            Ok(_) => {}
            Err(Cause::Io(cause)) if cause.raw_os_error().is_some() => {
                return Err(Error::at(path)(cause));
            }
            Err(Cause::Io(cause)) => return Err(Error::incomplete(url, cause)),
            Err(cause) => return Err(Error::not_mail(url, cause)),
        }

        match &first {
            Some(first) if first.trim_ascii().is_empty() => mails -= 1,
            Some(first) => check_is_mail(first, url)?,
            None if mails > 0 => return Err(Error::not_mail(url, "nothing in it can be read")),
            None => {}
        }
        let ends = [first, last].into_iter().flatten();
        Ok(DownloadedMail {
            mails,
            ending: FileEnding::of(path)?,
            days: ends.filter_map(|mail| day_of(&mail)).collect(),
        })
    }
}

fn check_is_mail(bytes: &[u8], url: &Url) -> Result<()> {
    if is_markup(bytes) {
        let cause = "it is a web page, perhaps a login page or a bot challenge";
        return Err(Error::not_mail(url, cause));
    }
    if let Err(error) = parse_mail_at(bytes, &Source::default())
        && let hunkmail_parse::Error::NotMail(_) = error.cause()
    {
        return Err(Error::not_mail(url, error.cause()));
    }
    Ok(())
}

fn day_of(mail: &[u8]) -> Option<NaiveDate> {
    let records = parse_mail_at(mail, &Source::default()).ok()?;
    let sent = records.first()?.sent?;
    Some(DateTime::from_timestamp(sent.timestamp(), 0)?.date_naive())
}

impl FileEnding {
    pub fn of(path: &Path) -> Result<FileEnding> {
        FileEnding::read(path).map_err(Error::at(path))
    }

    fn read(path: &Path) -> io::Result<FileEnding> {
        let mut file = File::open(path)?;
        let mut head = Vec::new();
        file.by_ref().take(HEAD_BYTES).read_to_end(&mut head)?;
        if Compression::of(&head).is_some() || Bundle::of(&head).is_some() {
            return Ok(FileEnding::Packed);
        }
        let length = file.metadata()?.len();
        file.seek(SeekFrom::Start(length.saturating_sub(TAIL_BYTES)))?;
        let mut tail = Vec::new();
        file.read_to_end(&mut tail)?;
        Ok(match tail[..] {
            [] => FileEnding::NoBytes,
            [.., b'\n', b'\n'] | [b'\n', b'\r', b'\n'] => FileEnding::BlankLine,
            [.., b'\n'] => FileEnding::Line,
            _ => FileEnding::MidLine,
        })
    }

    /// Whether the file may stop in the middle of a mail.
    pub fn is_abrupt(self) -> bool {
        matches!(self, FileEnding::Line | FileEnding::MidLine)
    }
}
