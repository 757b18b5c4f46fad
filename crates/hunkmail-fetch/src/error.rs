//! Why a fetch failed.

use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use url::Url;

/// A failed fetch. Whatever was complete before it is kept.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The text is not a URL that can be fetched.
    #[error("{0}: {1}")]
    BadUrl(String, String),
    /// The connection failed, stalled or broke off.
    #[error("{0}: {1}")]
    Network(Box<Url>, String),
    /// The server refused, and perhaps said how long to wait.
    #[error("{0}: the server answered {1}{wait}", wait = .2.map(|wait| format!(", and asks to wait {} seconds", wait.as_secs())).unwrap_or_default())]
    Status(Box<Url>, ureq::http::StatusCode, Option<Duration>),
    /// The server points to another host, or from HTTPS to HTTP.
    #[error("{0} redirects to another site, {1}")]
    Foreign(Box<Url>, Box<Url>),
    /// The answer is not the mail that was asked for.
    #[error("{0} gave no mail: {1}")]
    NotMail(Box<Url>, String),
    /// The page is none of the archives that can be read.
    #[error(
        "{0} is a web page that lists no mail archive; it may be a login page or a bot challenge"
    )]
    NoArchive(Box<Url>),
    /// git could not fetch a public-inbox's repository.
    #[error("{0}: git failed: {1}")]
    Git(Box<Url>, String),
    /// The mirror could not be read or written.
    #[error("{}: {}", .0.display(), .1)]
    Io(PathBuf, io::Error),
}

impl Error {
    pub(crate) fn network(url: &Url, cause: impl ToString) -> Error {
        Error::Network(url.clone().into(), cause.to_string())
    }

    pub(crate) fn at(path: &Path) -> impl Fn(io::Error) -> Error + '_ {
        |cause| Error::Io(path.into(), cause)
    }

    /// Whether the same request may well succeed later.
    pub fn is_passing(&self) -> bool {
        match self {
            Error::Status(_, status, _) => matches!(status.as_u16(), 408 | 429 | 500 | 502..=504),
            other => matches!(other, Error::Network(..)),
        }
    }
}
