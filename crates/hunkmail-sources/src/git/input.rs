//! Tells a public-inbox from a project's repository, since both are git directories.

use std::path::Path;

use super::changes::GitChanges;
use super::inbox::Inbox;
use super::repository::GitRepository;
use crate::error::Error;
use crate::raw_mail::Sink;

/// Something whose members never change, so that only those that came or went need looking at.
#[derive(Debug)]
pub enum GitInput {
    /// Its members are the blobs of its mails.
    Inbox(Inbox),
    /// Its members are its commits.
    Repository(GitRepository),
}

impl GitInput {
    /// `None` for any other file or folder.
    pub fn open(path: &Path) -> Result<Option<GitInput>, Error> {
        if let Some(repository) = GitRepository::open(path)
            && !Inbox::is_in(path)?
        {
            return Ok(Some(GitInput::Repository(repository)));
        }
        Ok(Inbox::open(path).map(GitInput::Inbox))
    }

    /// The path that was opened.
    pub fn path(&self) -> &Path {
        match self {
            GitInput::Inbox(inbox) => inbox.path(),
            GitInput::Repository(repository) => repository.path(),
        }
    }

    /// What came and went since `known`, the `state` of an earlier call.
    pub fn changes(&self, known: &[String]) -> Result<GitChanges, Error> {
        match self {
            GitInput::Inbox(inbox) => inbox.changes(known),
            GitInput::Repository(repository) => repository.changes(known),
        }
    }

    /// Hands these members to `sink`. Returns the mails that an inbox names and does not have.
    pub fn read(&self, members: &[String], sink: &mut Sink) -> Result<Vec<String>, Error> {
        match self {
            GitInput::Inbox(inbox) => inbox.read(members, sink),
            GitInput::Repository(repository) => {
                repository.read(members, sink)?;
                Ok(Vec::new())
            }
        }
    }

    /// Fails if git cannot read it.
    pub(crate) fn probe(&self) -> Result<(), Error> {
        match self {
            GitInput::Inbox(inbox) => inbox.probe(),
            GitInput::Repository(repository) => repository.tips().map(drop),
        }
    }
}
