//! Why a fetch failed, and whether another try is worthwhile.

use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use hunkmail_http::is_unavailable;
use hunkmail_words::count;
use ureq::http::StatusCode;
use url::Url;

use crate::redacted::Redacted;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failed fetch. Whatever was complete before it is kept.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message shows what its fields are")]
pub enum Error {
    /// The text is not a URL that can be fetched.
    #[error("{0}: {1}")]
    BadUrl(Redacted, String),
    /// The connection failed, stalled or broke off.
    #[error("{0}: {1}")]
    Network(Redacted, String),
    /// The server's certificate is from no trusted authority, has expired, or is another host's.
    #[error("{0}: the certificate is not trusted: {1}")]
    Certificate(Redacted, String),
    /// The variable's value is left out, since it may hold a password.
    #[error("${variable} names no HTTP, HTTPS or SOCKS proxy")]
    BadProxy { variable: &'static str },
    /// The download is past the limit on its bytes.
    #[error("{0} is larger than the limit of {mebibytes} MiB", mebibytes = .1 >> 20)]
    TooLarge(Redacted, u64),
    /// The download is past the limit on its time.
    #[error("{0} took longer than the limit of {time}", time = seconds(*.1))]
    TooSlow(Redacted, Duration),
    /// The answer ended as if it were whole, but is not.
    #[error("{0} gave no whole file: {1}")]
    Incomplete(Redacted, String),
    /// The site counts mail in a month, and does not export all of it.
    #[error("{url} gave {given} of the {} that the site counts", count(.counted, "mail"))]
    Withheld {
        url: Redacted,
        given: u64,
        counted: u64,
    },
    /// The server no longer has mail that the mirror has.
    #[error("{0} lacks {1} of the mirror's mails; the mirror keeps them all")]
    Lacking(Redacted, usize),
    /// Another process holds the lock on the mirror's folder.
    #[error("another hunkmail is fetching into {}", .0.display())]
    Busy(PathBuf),
    /// The server refused, and perhaps said how long to wait.
    #[error("{0}: the server answered {1}{wait}", wait = describe_wait(*.2))]
    Status(Redacted, StatusCode, Option<Duration>),
    /// The server points to another host, or from HTTPS to HTTP.
    #[error("{0} redirects to another site, {1}")]
    Foreign(Redacted, Redacted),
    /// The answer is not the mail that was asked for.
    #[error("{0} gave no mail: {1}")]
    NotMail(Redacted, String),
    /// The page is none of the archives that can be read.
    #[error(
        "{0} is a web page that lists no mail archive; it may be a login page or a bot challenge"
    )]
    NoArchive(Redacted),
    /// git could not fetch a public-inbox's repository.
    #[error("{0}: git failed: {1}")]
    Git(Redacted, String),
    /// The mirror could not be read or written.
    #[error("{}: {cause}", .path.display())]
    Io { path: PathBuf, cause: io::Error },
}

fn seconds(time: Duration) -> String {
    count(time.as_secs(), "second")
}

fn describe_wait(wait: Option<Duration>) -> String {
    match wait {
        Some(wait) => format!(", and asks to wait {}", seconds(wait)),
        None => String::new(),
    }
}

impl Error {
    pub(crate) fn bad_url(text: &str, cause: impl ToString) -> Error {
        Error::BadUrl(Redacted::text(text), cause.to_string())
    }

    pub(crate) fn not_mail(url: &Url, cause: impl ToString) -> Error {
        Error::NotMail(url.into(), cause.to_string())
    }

    pub(crate) fn incomplete(url: &Url, cause: impl ToString) -> Error {
        Error::Incomplete(url.into(), cause.to_string())
    }

    pub(crate) fn empty(url: &Url) -> Error {
        Error::incomplete(url, "the answer is empty")
    }

    /// For `map_err`: names the file that an operation failed on.
    pub(crate) fn at(path: &Path) -> impl Fn(io::Error) -> Error + '_ {
        |cause| Error::Io {
            path: path.into(),
            cause,
        }
    }

    pub(crate) fn unreadable(error: hunkmail_sources::Error) -> Error {
        Error::Io {
            path: error.path,
            cause: io::Error::other(error.cause),
        }
    }

    /// Whether the same request may well succeed later.
    pub fn is_transient(&self) -> bool {
        match self {
            Error::Network(..) | Error::Incomplete(..) => true,
            Error::Status(_, status, _) => {
                *status == StatusCode::INTERNAL_SERVER_ERROR || is_unavailable(status.as_u16())
            }
            _ => false,
        }
    }

    /// Whether the server's answer says that the URL has nothing of use, as opposed to a failure.
    pub(crate) fn is_absence(&self) -> bool {
        match self {
            Error::Status(..) => !self.is_transient(),
            Error::NotMail(..) | Error::Withheld { .. } | Error::Foreign(..) => true,
            _ => false,
        }
    }

    /// Whether every other file of the mirror would fail in the same way.
    pub(crate) fn is_fatal(&self) -> bool {
        matches!(self, Error::Io { .. } | Error::Certificate(..))
    }

    /// The pause that the server asked for.
    pub(crate) fn asked_wait(&self) -> Option<Duration> {
        match self {
            Error::Status(_, _, wait) => *wait,
            _ => None,
        }
    }
}
