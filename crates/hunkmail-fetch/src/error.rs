//! Why a fetch failed, and whether another try is worthwhile.

use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use ureq::http::StatusCode;
use url::Url;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failed fetch. Whatever was complete before it is kept.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message shows what its fields are")]
pub enum Error {
    /// The text is not a URL that can be fetched.
    #[error("{text}: {cause}")]
    BadUrl { text: String, cause: String },
    /// The connection failed, stalled or broke off.
    #[error("{url}: {cause}")]
    Network { url: Box<Url>, cause: String },
    /// The server refused, and perhaps said how long to wait.
    #[error("{url}: the server answered {status}{}", describe_wait(*.wait))]
    Status {
        url: Box<Url>,
        status: StatusCode,
        wait: Option<Duration>,
    },
    /// The server points to another host, or from HTTPS to HTTP.
    #[error("{url} redirects to another site, {target}")]
    Foreign { url: Box<Url>, target: Box<Url> },
    /// The answer is not the mail that was asked for.
    #[error("{url} gave no mail: {cause}")]
    NotMail { url: Box<Url>, cause: String },
    /// The page is none of the archives that can be read.
    #[error(
        "{url} is a web page that lists no mail archive; it may be a login page or a bot challenge"
    )]
    NoArchive { url: Box<Url> },
    /// git could not fetch a public-inbox's repository.
    #[error("{url}: git failed: {cause}")]
    Git { url: Box<Url>, cause: String },
    /// The mirror could not be read or written.
    #[error("{}: {cause}", .path.display())]
    Io { path: PathBuf, cause: io::Error },
}

fn describe_wait(wait: Option<Duration>) -> String {
    match wait {
        Some(wait) => format!(", and asks to wait {} seconds", wait.as_secs()),
        None => String::new(),
    }
}

impl Error {
    pub(crate) fn bad_url(text: &str, cause: impl ToString) -> Error {
        Error::BadUrl {
            text: text.into(),
            cause: cause.to_string(),
        }
    }

    pub(crate) fn network(url: &Url, cause: impl ToString) -> Error {
        Error::Network {
            url: Box::new(url.clone()),
            cause: cause.to_string(),
        }
    }

    pub(crate) fn not_mail(url: &Url, cause: impl ToString) -> Error {
        Error::NotMail {
            url: Box::new(url.clone()),
            cause: cause.to_string(),
        }
    }

    pub(crate) fn no_archive(url: &Url) -> Error {
        Error::NoArchive {
            url: Box::new(url.clone()),
        }
    }

    pub(crate) fn git(url: &Url, cause: impl ToString) -> Error {
        Error::Git {
            url: Box::new(url.clone()),
            cause: cause.to_string(),
        }
    }

    /// For `map_err`: names the file that an operation failed on.
    pub(crate) fn at(path: &Path) -> impl Fn(io::Error) -> Error + '_ {
        |cause| Error::Io {
            path: path.into(),
            cause,
        }
    }

    /// Whether the same request may well succeed later.
    pub fn is_passing(&self) -> bool {
        match self {
            Error::Network { .. } => true,
            Error::Status { status, .. } => matches!(
                *status,
                StatusCode::REQUEST_TIMEOUT
                    | StatusCode::TOO_MANY_REQUESTS
                    | StatusCode::INTERNAL_SERVER_ERROR
                    | StatusCode::BAD_GATEWAY
                    | StatusCode::SERVICE_UNAVAILABLE
                    | StatusCode::GATEWAY_TIMEOUT
            ),
            _ => false,
        }
    }

    pub(crate) fn has_status(&self, expected: StatusCode) -> bool {
        matches!(self, Error::Status { status, .. } if *status == expected)
    }

    /// The pause that the server asked for.
    pub(crate) fn asked_wait(&self) -> Option<Duration> {
        match self {
            Error::Status { wait, .. } => *wait,
            _ => None,
        }
    }
}
