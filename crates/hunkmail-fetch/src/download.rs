//! Brings one file up to date. It becomes a source only when it is whole and is mail.

use std::fs;
use std::path::Path;

use ureq::http::header::{
    CONTENT_RANGE, ETAG, IF_MODIFIED_SINCE, IF_NONE_MATCH, IF_RANGE, LAST_MODIFIED, RANGE,
};
use ureq::http::{Method, StatusCode};

use crate::content::{Content, have_same_bytes};
use crate::error::{Error, Result};
use crate::http::{Answer, Client, Header};
use crate::item::Volume;
use crate::partial::{Partial, Resumption};
use crate::state::Version;

pub struct Download<'a> {
    pub client: &'a Client,
    pub volume: &'a Volume,
    pub path: &'a Path,
    /// The version that the file at `path` has.
    pub known: &'a Version,
}

/// What became of the local copy.
#[derive(Clone, Copy)]
pub enum Change {
    Downloaded,
    Unchanged,
}

pub struct Finished {
    /// The version on the server.
    pub version: Version,
    pub change: Change,
}

impl Finished {
    fn unchanged(version: Version) -> Finished {
        Finished {
            version,
            change: Change::Unchanged,
        }
    }
}

impl Download<'_> {
    /// `progress` is told the bytes so far.
    pub fn run(&self, progress: &mut dyn FnMut(u64)) -> Result<Finished> {
        let Volume { method, url, .. } = self.volume;
        let partial = Partial::of(self.path);
        let resumption = partial.resumption();
        let headers = match &resumption {
            Some(resumption) => ask_for_rest(resumption),
            None if self.path.exists() => ask_unless_known(self.known),
            None => Vec::new(),
        };
        let answer = match self.client.send(method, url, &headers) {
            Ok(answer) => answer,
            // The server's file ends where the part does, or before.
            Err(error)
                if resumption.is_some() && error.has_status(StatusCode::RANGE_NOT_SATISFIABLE) =>
            {
                fs::remove_file(&partial.path).map_err(Error::at(&partial.path))?;
                return self.run(progress);
            }
            // public-inbox's answer to a search without hits.
            Err(error) if method == Method::POST && error.has_status(StatusCode::NOT_FOUND) => {
                return Ok(Finished::unchanged(Version::default()));
            }
            Err(error) => return Err(error),
        };
        if answer.status() == StatusCode::NOT_MODIFIED {
            return Ok(Finished::unchanged(self.known.clone()));
        }

        let version = Version {
            etag: answer.header(ETAG).map(String::from),
            modified: answer.header(LAST_MODIFIED).map(String::from),
        };
        let offset = if answer.status() != StatusCode::PARTIAL_CONTENT {
            partial.start_afresh(&version)?;
            0
        } else if let Some(Resumption { offset, .. }) = resumption
            && begins_at(&answer, offset)
        {
            offset
        } else {
            partial.discard();
            let cause = "the server sent a part that was not asked for";
            return Err(Error::network(url, cause));
        };

        let whole_length = whole_length(&answer);
        let received = partial.append(url, answer.into_body(), |bytes| progress(offset + bytes))?;
        if whole_length.is_some_and(|length| offset + received < length) {
            return Err(Error::network(url, "the server sent only a part"));
        }
        let installed = self.install(&partial.path);
        partial.discard();
        Ok(Finished {
            version,
            change: installed?,
        })
    }

    fn install(&self, downloaded: &Path) -> Result<Change> {
        match Content::of(downloaded) {
            Content::Mail => {}
            // An empty answer never replaces mail.
            Content::Empty => return Ok(Change::Unchanged),
            Content::NotMail { cause } => return Err(Error::not_mail(&self.volume.url, cause)),
        }
        // An unchanged file keeps its date, so that `index` need not read it again.
        if let Ok(true) = have_same_bytes(downloaded, self.path) {
            return Ok(Change::Unchanged);
        }
        fs::rename(downloaded, self.path).map_err(Error::at(self.path))?;
        Ok(Change::Downloaded)
    }
}

/// A server whose file has changed meanwhile sends all of it instead.
fn ask_for_rest(resumption: &Resumption) -> Vec<Header> {
    vec![
        Header {
            name: RANGE,
            value: format!("bytes={}-", resumption.offset),
        },
        Header {
            name: IF_RANGE,
            value: resumption.validator.clone(),
        },
    ]
}

fn ask_unless_known(known: &Version) -> Vec<Header> {
    let mut headers = Vec::new();
    if let Some(etag) = &known.etag {
        headers.push(Header {
            name: IF_NONE_MATCH,
            value: etag.clone(),
        });
    }
    if let Some(modified) = &known.modified {
        headers.push(Header {
            name: IF_MODIFIED_SINCE,
            value: modified.clone(),
        });
    }
    headers
}

/// `Content-Range: bytes 500-799/800` begins at 500.
fn begins_at(answer: &Answer, offset: u64) -> bool {
    let range = answer.header(CONTENT_RANGE).unwrap_or_default();
    range.starts_with(&format!("bytes {offset}-"))
}

/// `Content-Range: bytes 500-799/800` is of a file of 800 bytes.
fn whole_length(answer: &Answer) -> Option<u64> {
    let range = answer.header(CONTENT_RANGE)?;
    range.rsplit('/').next()?.parse().ok()
}
