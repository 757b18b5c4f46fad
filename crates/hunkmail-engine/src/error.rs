//! Why an engine gave no answer. An answer is never partial.

use hunkmail_deadline::Deadline;

/// A failure of a search or a look-up.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The search passed its deadline.
    #[error("the search took too long")]
    TimedOut,
    /// The caller did not look up the query's `thread:`.
    #[error("thread: cannot be used here")]
    UnresolvedThread,
    /// A `.mailmap` cannot be read.
    #[error(transparent)]
    Mailmap(#[from] hunkmail_facts::people::MailmapError),
    /// The store could not be read. The engine's own error says why.
    #[error(transparent)]
    Store(Box<dyn std::error::Error + Send + Sync>),
}

impl Error {
    /// Fails once the deadline has passed.
    pub fn check(deadline: &Deadline) -> Result<(), Error> {
        if deadline.has_passed() {
            return Err(Error::TimedOut);
        }
        Ok(())
    }
}
