//! Why one file or mail gave no records. Unlike an `Error`, a problem is reported and the work
//! goes on.

use std::io;

use hunkmail_parse::Error as MailError;
use hunkmail_sources::Cause;

/// A file or mail that could not be read.
#[derive(Debug, thiserror::Error)]
pub enum InputProblem {
    /// Its container did not give it up.
    #[error(transparent)]
    Container(#[from] hunkmail_sources::Error),
    /// The parser refused it.
    #[error(transparent)]
    Mail(#[from] MailError),
    /// Its owner does not want it.
    #[error("marked as deleted")]
    Deleted,
}

impl InputProblem {
    /// The message without the place.
    pub(crate) fn reason(&self) -> String {
        match self {
            InputProblem::Container(error) => error.cause.to_string(),
            InputProblem::Mail(error) => error.cause().to_string(),
            InputProblem::Deleted => self.to_string(),
        }
    }

    /// The message without the file, which may be moved.
    pub(crate) fn within_file(&self) -> String {
        match self {
            InputProblem::Container(error) => format!("{}: {}", error.position, error.cause),
            _ => self.reason(),
        }
    }

    pub(crate) fn io_error(&self) -> Option<&io::Error> {
        if let InputProblem::Container(error) = self
            && let Cause::Io(cause) = &error.cause
        {
            return Some(cause);
        }
        if let InputProblem::Mail(error) = self
            && let MailError::Io(cause) = error.cause()
        {
            return Some(cause);
        }
        None
    }

    /// Whether the system refused to read, as opposed to the content being bad.
    pub(crate) fn is_system_failure(&self) -> bool {
        self.io_error().and_then(io::Error::raw_os_error).is_some()
    }

    pub(crate) fn is_not_found(&self) -> bool {
        self.is_system_failure()
            && self.io_error().map(io::Error::kind) == Some(io::ErrorKind::NotFound)
    }

    pub(crate) fn is_not_mail(&self) -> bool {
        match self {
            InputProblem::Container(error) => matches!(error.cause, Cause::BinaryData),
            InputProblem::Mail(error) => matches!(error.cause(), MailError::NotMail(_)),
            InputProblem::Deleted => false,
        }
    }

    pub(crate) fn is_index_page(&self) -> bool {
        matches!(self, InputProblem::Mail(error) if matches!(error.cause(), MailError::IndexPage))
    }

    pub(crate) fn is_whole_file(&self) -> bool {
        match self {
            InputProblem::Container(error) => error.position.is_whole_file(),
            InputProblem::Mail(MailError::At { place, .. }) => place.is_empty(),
            InputProblem::Mail(_) | InputProblem::Deleted => false,
        }
    }
}
