//! Gets the server's copy of a file into a hidden file, asking for as few bytes as will do.

use std::fs::File;
use std::path::Path;

use hunkmail_platform::FileExt;
use ureq::http::header::{
    CONTENT_RANGE, ETAG, HeaderName, IF_MODIFIED_SINCE, IF_NONE_MATCH, IF_RANGE, LAST_MODIFIED,
    RANGE,
};
use ureq::http::{Method, StatusCode};

use super::content::FileEnding;
use super::partial::{PartialFile, Resumption};
use crate::error::{Error, Result};
use crate::event::QueuePosition;
use crate::folder::state::Validators;
use crate::listing::{Endpoint, MailFile};
use crate::net::{HttpClient, HttpResponse, ResponseBody};
use crate::redacted::Redacted;

const BUFFER_BYTES: usize = 64 << 10;
/// This much of our file's end is downloaded again, to see that the server's has only grown.
const OVERLAP_BYTES: u64 = 4096;
const NO_HITS: &[u8] = b"No results found";

pub struct Download<'a> {
    pub client: &'a HttpClient<'a>,
    pub file: &'a MailFile,
    /// Our copy.
    pub path: &'a Path,
    /// The version that our copy has, as far as that can be trusted.
    pub known: &'a Validators,
    pub partial: &'a PartialFile,
    pub position: QueuePosition,
}

/// A download that has ended. Its bytes are in the partial file.
pub struct Received {
    pub version: Validators,
    pub transfer: Transfer,
}

/// How the bytes came, which says how far to trust them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Transfer {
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
enum WantedBytes {
    All,
    Rest(Resumption),
    /// Those from near the end of our copy, which has this length.
    Growth {
        length: u64,
    },
}

impl Download<'_> {
    /// `None` if the server's copy is still the known one.
    pub fn run(&self) -> Result<Option<Received>> {
        self.ask_for(self.least_that_will_do()?)
    }

    fn least_that_will_do(&self) -> Result<WantedBytes> {
        if let Some(resumption) = self.partial.resumption() {
            return Ok(WantedBytes::Rest(resumption));
        }
        if self.known.is_unknown() || FileEnding::of(self.path)? == FileEnding::Packed {
            return Ok(WantedBytes::All);
        }
        match self.path.metadata().map_err(Error::at(self.path))?.len() {
            length if length > OVERLAP_BYTES => Ok(WantedBytes::Growth { length }),
            _ => Ok(WantedBytes::All),
        }
    }

    fn ask_for(&self, wanted: WantedBytes) -> Result<Option<Received>> {
        let method = match self.file.endpoint {
            Endpoint::File | Endpoint::Export => Method::GET,
            Endpoint::MonthSearch | Endpoint::Search => Method::POST,
        };
        let headers = self.headers(&wanted);
        let answer = self.client.send(method.clone(), &self.file.url, &headers)?;
        let received = match (answer.status(), wanted) {
            (StatusCode::OK, _) => Some(self.take_all(answer)?),
            (StatusCode::NOT_MODIFIED, WantedBytes::All | WantedBytes::Growth { .. })
                if !self.known.is_unknown() =>
            {
                return Ok(None);
            }
            (StatusCode::NOT_FOUND, _) if method == Method::POST => Some(self.take_none(answer)?),
            (StatusCode::PARTIAL_CONTENT, WantedBytes::Rest(Resumption { offset, .. })) => {
                self.take_rest(answer, offset)?
            }
            (StatusCode::PARTIAL_CONTENT, WantedBytes::Growth { length }) => {
                self.take_growth(answer, length)?
            }
            (
                StatusCode::RANGE_NOT_SATISFIABLE,
                WantedBytes::Rest(_) | WantedBytes::Growth { .. },
            ) => None,
            _ => return Err(answer.refusal()),
        };
        if received.is_some() {
            return Ok(received);
        }
        // The part does not fit what we have.
        self.partial.discard();
        self.ask_for(WantedBytes::All)
    }

    fn headers(&self, wanted: &WantedBytes) -> Vec<(HeaderName, String)> {
        let mut headers = Vec::new();
        if let WantedBytes::Rest(Resumption { offset, validator }) = wanted {
            // A server whose file has changed meanwhile sends all of it instead.
            headers.push((RANGE, format!("bytes={offset}-")));
            headers.push((IF_RANGE, validator.clone()));
            return headers;
        }
        if let WantedBytes::Growth { length } = wanted {
            headers.push((RANGE, format!("bytes={}-", length - OVERLAP_BYTES)));
        }
        if let Some(etag) = &self.known.etag {
            headers.push((IF_NONE_MATCH, etag.clone()));
        }
        if let Some(modified) = &self.known.modified {
            headers.push((IF_MODIFIED_SINCE, modified.clone()));
        }
        headers
    }

    fn take_all(&self, answer: HttpResponse) -> Result<Received> {
        self.check_size(answer.length().unwrap_or(0))?;
        let version = validators_of(&answer);
        let transfer = if answer.marks_its_end() {
            Transfer::Whole
        } else {
            Transfer::OpenEnded
        };
        self.partial.start_afresh(&version)?;
        self.append(answer.into_body(), 0)?;
        Ok(Received { version, transfer })
    }

    fn take_none(&self, answer: HttpResponse) -> Result<Received> {
        let refusal = answer.refusal();
        let says_so = answer.into_body().next(NO_HITS.len() as u64)? == NO_HITS;
        let transfer = match self.file.endpoint {
            _ if says_so => Transfer::NoHits,
            Endpoint::MonthSearch => Transfer::NotFound,
            _ => return Err(refusal),
        };
        let version = Validators::default();
        self.partial.start_afresh(&version)?;
        Ok(Received { version, transfer })
    }

    fn take_rest(&self, answer: HttpResponse, offset: u64) -> Result<Option<Received>> {
        let Some(whole_length) = whole_length(&answer, offset) else {
            return Ok(None);
        };
        let version = validators_of(&answer);
        self.join(answer.into_body(), offset..whole_length)?;
        Ok(Some(joined(version)))
    }

    fn take_growth(&self, answer: HttpResponse, our_length: u64) -> Result<Option<Received>> {
        let start = our_length - OVERLAP_BYTES;
        let whole_length = match whole_length(&answer, start) {
            Some(length) if length > our_length => length,
            _ => return Ok(None),
        };
        let mut our_end = [0; OVERLAP_BYTES as usize];
        let read = File::open(self.path).and_then(|file| file.read_exact_at(&mut our_end, start));
        read.map_err(Error::at(self.path))?;

        let version = validators_of(&answer);
        let mut body = answer.into_body();
        if body.next(OVERLAP_BYTES)? != our_end {
            return Ok(None);
        }
        self.partial.start_with(self.path, &version)?;
        self.join(body, our_length..whole_length)?;
        Ok(Some(joined(version)))
    }

    fn join(&self, body: ResponseBody, bytes: std::ops::Range<u64>) -> Result<()> {
        self.check_size(bytes.end)?;
        if self.append(body, bytes.start)? < bytes.end {
            let cause = "the server sent only a part";
            return Err(Error::Network(Redacted::from(&self.file.url), cause.into()));
        }
        Ok(())
    }

    /// Adds the body to the `length` bytes that are there, and returns the new length.
    fn append(&self, mut body: ResponseBody, mut length: u64) -> Result<u64> {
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
            let event = self.position.progress(&self.file.name, length);
            self.client.report(event);
        }
    }

    fn check_size(&self, bytes: u64) -> Result<()> {
        let limit = self.client.limits.bytes;
        if bytes <= limit {
            return Ok(());
        }
        self.partial.discard();
        Err(Error::TooLarge(Redacted::from(&self.file.url), limit))
    }
}

fn joined(version: Validators) -> Received {
    Received {
        version,
        transfer: Transfer::Joined,
    }
}

fn validators_of(answer: &HttpResponse) -> Validators {
    Validators {
        etag: answer.header(ETAG).map(String::from),
        modified: answer.header(LAST_MODIFIED).map(String::from),
    }
}

/// 800 for `Content-Range: bytes 500-799/800`, if the part was to begin at 500.
fn whole_length(answer: &HttpResponse, start: u64) -> Option<u64> {
    let range = answer.header(CONTENT_RANGE)?;
    let (_, length) = range
        .strip_prefix(&format!("bytes {start}-"))?
        .split_once('/')?;
    length.parse().ok()
}
