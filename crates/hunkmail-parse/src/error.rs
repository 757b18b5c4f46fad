//! Why an input could not be read, or a record not be exported.

use std::io;
use std::path::PathBuf;

use hunkmail_sources::{Cause, Position};

/// An input that could not be read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The bytes are neither mail nor a saved commit page.
    #[error("not mail: {0}")]
    NotMail(&'static str),
    /// The page only lists other mails.
    #[error("an index page, which holds no mail")]
    IndexPage,
    /// The text has several changes, and nothing known tells where each begins.
    #[error(
        "several changes in a layout that is not known; save a log in its default format, or each change in a file of its own"
    )]
    UnknownLog,
    /// A stated limit was passed.
    #[error("past the limit of {limit} {what}")]
    #[non_exhaustive]
    Limit {
        /// The largest amount allowed.
        limit: usize,
        /// What was counted.
        what: &'static str,
    },
    /// The mail's structure is broken.
    #[error("malformed mail: {0}")]
    Malformed(String),
    /// Reading or unpacking failed.
    #[error("{0}")]
    Io(#[from] io::Error),
    /// Another error, with the place where it occurred.
    #[error("{}{place}: {cause}", path.display())]
    #[non_exhaustive]
    At {
        /// The file or repository.
        path: PathBuf,
        /// The member and offset within it, in words; empty for the whole file.
        place: String,
        /// What went wrong there.
        cause: Box<Error>,
    },
}

impl Error {
    /// The error without its place.
    pub fn cause(&self) -> &Error {
        match self {
            Error::At { cause, .. } => cause.cause(),
            other => other,
        }
    }

    pub(crate) fn at(self, path: PathBuf, position: &Position) -> Error {
        Error::At {
            path,
            place: position.to_string(),
            cause: Box::new(self),
        }
    }

    // These two are no `From` impls, which would put an internal crate's types in the public API.
    pub(crate) fn from_container(error: hunkmail_sources::Error) -> Error {
        Error::from_cause(error.cause).at(error.path, &error.position)
    }

    pub(crate) fn from_cause(cause: Cause) -> Error {
        match cause {
            Cause::BinaryData => Error::NotMail("binary data"),
            Cause::MixedEncodings => Error::Malformed(cause.to_string()),
            Cause::Limit { limit, what } => Error::Limit { limit, what },
            Cause::Io(error) => Error::Io(error),
        }
    }

    pub(crate) fn if_over(count: usize, limit: usize, what: &'static str) -> Result<(), Error> {
        if count > limit {
            return Err(Error::Limit { limit, what });
        }
        Ok(())
    }

    pub(crate) fn too_large() -> Error {
        Error::from_cause(Cause::MAIL_TOO_LARGE)
    }
}

/// Why a record cannot be written as a patch that applies.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Refusal(String);

impl Refusal {
    pub(crate) fn new(reason: impl Into<String>) -> Refusal {
        Refusal(reason.into())
    }
}
