//! What the author of a mailed commit wrote. A commit cannot go without it, so a log that an archive
//! may have changed is marked rather than left out.

use hunkmail_parse::Record;

use crate::standard::Standard;

pub struct Log {
    pub text: String,
    /// An archive may have changed it, or the author's name.
    pub may_be_altered: bool,
}

impl Log {
    pub fn of(whole: &Record, standard: Standard) -> Log {
        Log {
            text: match standard {
                Standard::Strict => whole.message.clone(),
                Standard::Guess => whole.guessed_message(),
            },
            may_be_altered: whole.first_altered_prose().is_some(),
        }
    }
}
