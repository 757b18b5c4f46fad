//! Gets the server's copy of a volume into a hidden file, asking for as few bytes as will do.

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::path::Path;

use ureq::http::header::{
    CONTENT_RANGE, ETAG, HeaderName, IF_MODIFIED_SINCE, IF_NONE_MATCH, IF_RANGE, LAST_MODIFIED,
    RANGE,
};
use ureq::http::{Method, StatusCode};

use super::content::Ending;
use super::partial::{Partial, Resumption};
use crate::error::{Error, Result};
use crate::item::{Nature, Volume};
use crate::net::{Answer, Client, Header, Stream};
use crate::state::Version;

const BUFFER_BYTES: usize = 64 << 10;
/// This much of our file's end is downloaded again, to see that the server's has only grown.
const OVERLAP_BYTES: u64 = 4096;
const NO_HITS: &[u8] = b"No results found";

pub struct Download<'a> {
    pub client: &'a Client,
    pub volume: &'a Volume,
    /// Our copy.
    pub path: &'a Path,
    /// The version that our copy has, as far as that can be trusted.
    pub known: &'a Version,
    pub partial: &'a Partial,
}

/// A download that has ended. Its bytes are in the partial file.
pub struct Received {
    pub version: Version,
    pub manner: Manner,
}

/// How the bytes came, which says how far to trust them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Manner {
    /// In one answer, whose end was marked.
    Whole,
    /// In an answer that ended with its connection.
    OpenEnded,
    /// As the rest of what was there.
    Joined,
    /// The server said that a search has no hits.
    NoHits,
    /// It said only "not found", as a proxy in front of it may.
    NotFound,
}

/// Which bytes are asked for.
enum Wanted {
    All,
    Rest(Resumption),
    /// Those from near the end of our copy, which has this length.
    Growth {
        length: u64,
    },
}

/// Is told how many bytes are there.
type Progress<'a> = dyn FnMut(u64) + 'a;

impl Download<'_> {
    /// `None` if the server's copy is still the known one.
    pub fn run(&self, progress: &mut Progress) -> Result<Option<Received>> {
        self.ask_for(self.least_that_will_do()?, progress)
    }

    fn least_that_will_do(&self) -> Result<Wanted> {
        if let Some(resumption) = self.partial.resumption() {
            return Ok(Wanted::Rest(resumption));
        }
        if self.known.is_unknown() || Ending::of(self.path)? == Ending::Packed {
            return Ok(Wanted::All);
        }
        match self.path.metadata().map_err(Error::at(self.path))?.len() {
            length if length > OVERLAP_BYTES => Ok(Wanted::Growth { length }),
            _ => Ok(Wanted::All),
        }
    }

    fn ask_for(&self, wanted: Wanted, progress: &mut Progress) -> Result<Option<Received>> {
        let method = match self.volume.nature {
            Nature::File | Nature::Export => Method::GET,
            Nature::MonthSearch | Nature::Search => Method::POST,
        };
        let headers = self.headers(&wanted);
        let answer = self.client.send(&method, &self.volume.url, &headers)?;
        let received = match (answer.status(), wanted) {
            (StatusCode::OK, _) => Some(self.take_all(answer, progress)?),
            (StatusCode::NOT_MODIFIED, Wanted::All | Wanted::Growth { .. })
                if !self.known.is_unknown() =>
            {
                return Ok(None);
            }
            (StatusCode::NOT_FOUND, _) if method == Method::POST => Some(self.take_none(answer)?),
            (StatusCode::PARTIAL_CONTENT, Wanted::Rest(Resumption { offset, .. })) => {
                self.take_rest(answer, offset, progress)?
            }
            (StatusCode::PARTIAL_CONTENT, Wanted::Growth { length }) => {
                self.take_growth(answer, length, progress)?
            }
            (StatusCode::RANGE_NOT_SATISFIABLE, Wanted::Rest(_) | Wanted::Growth { .. }) => None,
            _ => return Err(answer.refusal()),
        };
        if received.is_some() {
            return Ok(received);
        }
        // The part does not fit what we have.
        self.partial.discard();
        self.ask_for(Wanted::All, progress)
    }

    fn headers(&self, wanted: &Wanted) -> Vec<Header> {
        let mut headers = Vec::new();
        let mut add = |name: HeaderName, value: String| headers.push(Header { name, value });
        if let Wanted::Rest(Resumption { offset, validator }) = wanted {
            // A server whose file has changed meanwhile sends all of it instead.
            add(RANGE, format!("bytes={offset}-"));
            add(IF_RANGE, validator.clone());
            return headers;
        }
        if let Wanted::Growth { length } = wanted {
            add(RANGE, format!("bytes={}-", length - OVERLAP_BYTES));
        }
        if let Some(etag) = &self.known.etag {
            add(IF_NONE_MATCH, etag.clone());
        }
        if let Some(modified) = &self.known.modified {
            add(IF_MODIFIED_SINCE, modified.clone());
        }
        headers
    }

    fn take_all(&self, answer: Answer, progress: &mut Progress) -> Result<Received> {
        self.check_size(answer.length().unwrap_or(0))?;
        let version = version_of(&answer);
        let manner = if answer.marks_its_end() {
            Manner::Whole
        } else {
            Manner::OpenEnded
        };
        self.partial.start_afresh(&version)?;
        self.append(answer.into_body(), 0, progress)?;
        Ok(Received { version, manner })
    }

    fn take_none(&self, answer: Answer) -> Result<Received> {
        let refusal = answer.refusal();
        let says_so = answer.into_body().next(NO_HITS.len() as u64)? == NO_HITS;
        let manner = match self.volume.nature {
            _ if says_so => Manner::NoHits,
            Nature::MonthSearch => Manner::NotFound,
            _ => return Err(refusal),
        };
        let version = Version::default();
        self.partial.start_afresh(&version)?;
        Ok(Received { version, manner })
    }

    fn take_rest(
        &self,
        answer: Answer,
        offset: u64,
        progress: &mut Progress,
    ) -> Result<Option<Received>> {
        let Some(whole_length) = whole_length(&answer, offset) else {
            return Ok(None);
        };
        let version = version_of(&answer);
        self.join(answer.into_body(), offset..whole_length, progress)?;
        Ok(Some(joined(version)))
    }

    fn take_growth(
        &self,
        answer: Answer,
        our_length: u64,
        progress: &mut Progress,
    ) -> Result<Option<Received>> {
        let start = our_length - OVERLAP_BYTES;
        let whole_length = match whole_length(&answer, start) {
            Some(length) if length > our_length => length,
            _ => return Ok(None),
        };
        let mut our_end = [0; OVERLAP_BYTES as usize];
        let read = File::open(self.path).and_then(|file| file.read_exact_at(&mut our_end, start));
        read.map_err(Error::at(self.path))?;

        let version = version_of(&answer);
        let mut body = answer.into_body();
        if body.next(OVERLAP_BYTES)? != our_end {
            return Ok(None);
        }
        self.partial.start_with(self.path, &version)?;
        self.join(body, our_length..whole_length, progress)?;
        Ok(Some(joined(version)))
    }

    fn join(
        &self,
        body: Stream,
        bytes: std::ops::Range<u64>,
        progress: &mut Progress,
    ) -> Result<()> {
        self.check_size(bytes.end)?;
        if self.append(body, bytes.start, progress)? < bytes.end {
            let cause = "the server sent only a part";
            return Err(Error::network(&self.volume.url, cause));
        }
        Ok(())
    }

    /// Adds the body to the `length` bytes that are there, and returns the new length.
    fn append(&self, mut body: Stream, mut length: u64, progress: &mut Progress) -> Result<u64> {
        let mut append = self.partial.appender()?;
        let mut buffer = vec![0; BUFFER_BYTES];
        loop {
            let count = body.read(&mut buffer)?;
            if count == 0 {
                return Ok(length);
            }
            length += count as u64;
            self.check_size(length)?;
            append(&buffer[..count])?;
            progress(length);
        }
    }

    fn check_size(&self, bytes: u64) -> Result<()> {
        let limit = self.client.limits.bytes;
        if bytes <= limit {
            return Ok(());
        }
        self.partial.discard();
        Err(Error::too_large(&self.volume.url, limit))
    }
}

fn joined(version: Version) -> Received {
    Received {
        version,
        manner: Manner::Joined,
    }
}

fn version_of(answer: &Answer) -> Version {
    Version {
        etag: answer.header(ETAG).map(String::from),
        modified: answer.header(LAST_MODIFIED).map(String::from),
    }
}

/// 800 for `Content-Range: bytes 500-799/800`, if the part was to begin at 500.
fn whole_length(answer: &Answer, start: u64) -> Option<u64> {
    let range = answer.header(CONTENT_RANGE)?;
    let (_, length) = range
        .strip_prefix(&format!("bytes {start}-"))?
        .split_once('/')?;
    length.parse().ok()
}
