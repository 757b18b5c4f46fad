//! Why an input could not be read, or a record not be exported.

use std::io;
use std::path::{Path, PathBuf};

use crate::Source;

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

    pub(crate) fn in_file(self, path: &Path) -> Error {
        Error::At {
            path: path.into(),
            place: String::new(),
            cause: Box::new(self),
        }
    }

    pub(crate) fn at(self, source: &Source) -> Error {
        let mut place = source
            .member
            .as_ref()
            .map(|name| format!(" ({name})"))
            .unwrap_or_default();
        if source.offset > 0 || matches!(self, Error::Limit { .. }) {
            place += &format!(", mail at byte {}", source.offset);
        }
        Error::At {
            path: source.path.clone(),
            place,
            cause: Box::new(self),
        }
    }

    pub(crate) fn too_large() -> Error {
        Error::Limit {
            limit: crate::limits::MAX_MAIL_BYTES >> 20,
            what: "MiB for one mail",
        }
    }
}

/// Why a record cannot be written as a patch that applies.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Refusal(pub(crate) String);
