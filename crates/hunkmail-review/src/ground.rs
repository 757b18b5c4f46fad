//! The grounds on which a patch counts as superseded or as applied.

use hunkmail_query::State;

/// Why a patch counts as superseded or applied.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ground {
    /// Its series has a later version.
    LaterVersion,
    /// It was sent again outside its series.
    SentAgain,
    /// A commit has its patch id.
    PatchId,
    /// A commit has a `Link:` or `Message-ID:` to its mail.
    Link,
    /// A commit names the pull request, revision or change that it was uploaded to.
    Review,
    /// A commit has its title, and its author or much of its diff.
    Title,
    /// A commit with another title has much of its diff.
    Likeness,
    /// No commit of it is known, but a reply says that it was applied.
    Reply,
}

impl Ground {
    /// The state that it proves.
    pub fn state(self) -> State {
        match self {
            Ground::LaterVersion | Ground::SentAgain => State::Superseded,
            _ => State::Applied,
        }
    }

    /// The name in a record's JSON.
    pub fn name(self) -> &'static str {
        match self {
            Ground::LaterVersion => "later-version",
            Ground::SentAgain => "sent-again",
            Ground::PatchId => "patch-id",
            Ground::Link => "link",
            Ground::Review => "review",
            Ground::Title => "title-and-author",
            Ground::Likeness => "likeness",
            Ground::Reply => "reply",
        }
    }
}
