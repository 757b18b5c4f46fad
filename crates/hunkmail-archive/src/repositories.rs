//! What an export or the queue needs that is not in the records, and that the archive's git repositories have.

use std::borrow::Cow;

use hunkmail_index::ArchiveFolder;
use hunkmail_parse::{Record, parse_mail_at};
use hunkmail_review::{ProjectPaths, Series, base_clues};
use hunkmail_sources::{GitRepository, SeriesBase};

use crate::archive::Archive;
use crate::error::Result;

impl Archive {
    /// The git repositories among the sources that are in reach. They keep to the deadline.
    pub fn repositories(&self) -> std::result::Result<Vec<GitRepository>, hunkmail_index::Error> {
        let mut repositories = ArchiveFolder::repositories(self)?;
        for repository in &mut repositories {
            repository.give_up_at(&self.deadline);
        }
        Ok(repositories)
    }

    /// The files at the tips of the repository of this name. `None` if there is none.
    pub fn project_paths(&self, name: &str) -> Result<Option<ProjectPaths>> {
        let is_named = |repository: &GitRepository| repository.name().eq_ignore_ascii_case(name);
        let Some(repository) = self.repositories()?.into_iter().find(is_named) else {
            return Ok(None);
        };
        let mut paths = Vec::new();
        for tip in repository.tips().map_err(hunkmail_index::Error::from)? {
            let at_tip = repository.paths(&tip.commit);
            paths.extend(at_tip.map_err(hunkmail_index::Error::from)?);
        }
        Ok(Some(ProjectPaths::new(paths)))
    }

    /// The commit that a version of a series is to be applied to, if anything tells.
    pub fn base_of(&self, series: &Series, version: usize) -> Result<Option<SeriesBase>> {
        let (posting, records) = (&series.versions()[version], &series.thread.records);
        let cover_letter = posting.cover_letter().map(|position| &records[position]);
        let patches: Vec<_> = posting
            .patches()
            .map(|position| &records[position])
            .collect();
        let base = base_clues(cover_letter, &patches).find_base(&self.repositories()?);
        Ok(base.map_err(hunkmail_index::Error::from)?)
    }

    /// A repository's commit with the content of its binary files, which the index does not keep. Any
    /// other record, and one whose repository is out of reach, stays as it is.
    pub fn with_binary_content<'a>(&self, record: &'a Record) -> Cow<'a, Record> {
        let has_binary_file = record.files.iter().any(|file| file.binary);
        if record.is_from_repository()
            && has_binary_file
            && let (Some(hash), Some(source)) = (&record.revision, record.sources.first())
        {
            for repository in self.repositories().unwrap_or_default() {
                if let Ok(commit) = repository.read_with_binary_content(&hash.to_string())
                    && let Ok(Some(whole)) = parse_mail_at(&commit, source).map(|mut all| all.pop())
                {
                    return Cow::Owned(whole);
                }
            }
        }
        Cow::Borrowed(record)
    }
}
