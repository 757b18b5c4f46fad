//! The site: each kind of page alone, and many clients at once.

mod load;
mod pages;
mod requests;

use anyhow::Result;

use crate::bench::archive::Archive;
use crate::bench::questions::Subjects;
use requests::Requests;

pub fn during_reindex(archive: &Archive, subjects: &Subjects) -> Result<()> {
    load::during_reindex(archive, &Requests::for_archive(archive, subjects)?)
}

/// It only reads the archive.
pub fn run(archive: &Archive, name: &str, subjects: &Subjects) -> Result<()> {
    let requests = Requests::for_archive(archive, subjects)?;
    pages::run(archive, name, &requests)?;
    load::beside_costly_requests(archive, name, &requests)
}
