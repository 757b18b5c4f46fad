//! The version control system behind a notice, which decides what its numbers and paths mean.

use hunkmail_parse::{Record, Revision};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum System {
    Cvs,
    Subversion,
    Bazaar,
    /// Mercurial too: both name commits by hashes.
    Git,
}

impl System {
    pub fn of(record: &Record) -> System {
        match record.revision {
            Some(Revision::Number(_)) if record.svn_revision.is_some() => System::Subversion,
            Some(Revision::Number(_)) => System::Bazaar,
            None if matches!(record.dialect.as_str(), "cvs" | "kde") => System::Cvs,
            _ => System::Git,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            System::Cvs => "cvs",
            System::Subversion => "subversion",
            System::Bazaar => "bazaar",
            System::Git => "git",
        }
    }
}
