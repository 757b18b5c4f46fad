//! How an inbox or a repository tells what to read, given how it was the last time.

/// What happened since an earlier state. A member is a mail's blob, or a commit.
#[derive(Debug, Default)]
pub struct GitChanges {
    /// What to pass next time.
    pub state: Vec<String>,
    /// The earlier state is of no use, as after a rewrite of history, so `added` is everything.
    pub from_scratch: bool,
    /// The members that came.
    pub added: Vec<String>,
    /// The members that went.
    pub removed: Vec<String>,
}
