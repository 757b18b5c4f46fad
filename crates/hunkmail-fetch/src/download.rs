//! Brings one file up to date. It becomes a source only when it is whole and is mail.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use hunkmail_parse::{Source, parse_mail_at};
use hunkmail_sources::{Cause, read_file};
use serde::{Deserialize, Serialize};
use ureq::http::{Method, StatusCode};
use url::Url;

use crate::http::header;
use crate::site::Volume;
use crate::{Client, Error, Result};

/// What a server calls one state of a file.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Version {
    pub etag: Option<String>,
    pub modified: Option<String>,
}

pub struct Download<'a> {
    pub client: &'a Client,
    pub volume: &'a Volume,
    pub path: PathBuf,
    /// The version that the file at `path` has.
    pub known: Version,
}

impl Download<'_> {
    /// The version on the server, and whether the file changed. `progress` is told the bytes so far.
    pub fn run(&self, progress: &mut dyn FnMut(u64)) -> Result<(Version, bool)> {
        // Both are hidden, so no `index` reads them.
        let hidden = |ending| {
            self.path
                .with_file_name(format!(".{}.{ending}", self.volume.name))
        };
        let (part, part_version) = (hidden("part"), hidden("part-version"));
        let discard = || _ = [&part, &part_version].map(fs::remove_file);
        let resumable = fs::read_to_string(&part_version).ok().zip(
            part.metadata()
                .ok()
                .map(|part| part.len())
                .filter(|bytes| *bytes > 0),
        );
        let headers = match &resumable {
            Some((version, bytes)) => vec![
                ("range", format!("bytes={bytes}-")),
                ("if-range", version.clone()),
            ],
            None => {
                let conditions = [
                    ("if-none-match", &self.known.etag),
                    ("if-modified-since", &self.known.modified),
                ];
                conditions
                    .into_iter()
                    .filter_map(|(name, value)| {
                        Some((name, value.clone().filter(|_| self.path.exists())?))
                    })
                    .collect()
            }
        };
        let url = &self.volume.url;
        let answer = match self.client.send(&self.volume.method, url, &headers) {
            Err(Error::Status(_, StatusCode::RANGE_NOT_SATISFIABLE, _)) if resumable.is_some() => {
                fs::remove_file(&part).map_err(Error::at(&part))?;
                return self.run(progress);
            }
            // public-inbox's answer to a search without hits.
            Err(Error::Status(_, StatusCode::NOT_FOUND, _))
                if self.volume.method == Method::POST =>
            {
                return Ok((Version::default(), false));
            }
            answer => answer?.1,
        };
        let version = Version {
            etag: header(&answer, "etag"),
            modified: header(&answer, "last-modified"),
        };
        let continues = |bytes| {
            header(&answer, "content-range")
                .is_some_and(|range| range.starts_with(&format!("bytes {bytes}-")))
        };
        let start = match (answer.status(), resumable) {
            (StatusCode::NOT_MODIFIED, _) => return Ok((self.known.clone(), false)),
            (StatusCode::PARTIAL_CONTENT, Some((_, bytes))) if continues(bytes) => bytes,
            (StatusCode::PARTIAL_CONTENT, _) => {
                discard();
                return Err(Error::network(
                    url,
                    "the server sent a part that was not asked for",
                ));
            }
            _ => {
                discard();
                // A weak tag does not promise the same bytes.
                let strong = version
                    .etag
                    .as_ref()
                    .filter(|etag| !etag.starts_with("W/"))
                    .or(version.modified.as_ref());
                strong
                    .map(|version| fs::write(&part_version, version))
                    .transpose()
                    .map_err(Error::at(&part_version))?;
                0
            }
        };
        let expected = header(&answer, "content-range")
            .and_then(|range| range.rsplit('/').next()?.parse::<u64>().ok());
        let received = append(url, answer.into_body().into_reader(), &part, &mut |bytes| {
            progress(start + bytes)
        })?;
        if expected.is_some_and(|expected| start + received < expected) {
            return Err(Error::network(url, "the server sent only a part"));
        }
        let installed = self.install(&part);
        discard();
        Ok((version, installed?))
    }

    /// An empty answer never replaces mail.
    fn install(&self, part: &Path) -> Result<bool> {
        let has_mail = holds_mail(part)
            .map_err(|cause| Error::NotMail(self.volume.url.clone().into(), cause))?;
        let is_new = has_mail && !is_same_content(part, &self.path).unwrap_or(false);
        if is_new {
            fs::rename(part, &self.path).map_err(Error::at(&self.path))?;
        }
        Ok(is_new)
    }
}

fn append(
    url: &Url,
    mut body: impl Read,
    path: &Path,
    progress: &mut dyn FnMut(u64),
) -> Result<u64> {
    let mut file = File::options()
        .create(true)
        .append(true)
        .open(path)
        .map_err(Error::at(path))?;
    let (mut buffer, mut received) = (vec![0; 64 << 10], 0);
    loop {
        let count = body
            .read(&mut buffer)
            .map_err(|error| Error::network(url, error))?;
        if count == 0 {
            return file.sync_all().map(|()| received).map_err(Error::at(path));
        }
        file.write_all(&buffer[..count]).map_err(Error::at(path))?;
        received += count as u64;
        progress(received);
    }
}

/// Reads to the end, which shows up a cut archive.
fn holds_mail(path: &Path) -> Result<bool, String> {
    const PAGE: &str = "it is a web page, perhaps a login page or a bot challenge";
    let mut verdict = None;
    let read = read_file(path, 0, &mut |mail| {
        verdict.get_or_insert_with(|| match mail {
            Ok(mail) if crate::site::is_markup(&mail.bytes) => Err(PAGE.to_string()),
            Ok(mail) if mail.bytes.trim_ascii().is_empty() => Ok(false),
            Err(error) if matches!(error.cause, Cause::BinaryData) => Err(error.cause.to_string()),
            Err(_) => Ok(true),
            Ok(mail) => match parse_mail_at(&mail.bytes, &Source::default()) {
                Err(error) if matches!(error.cause(), hunkmail_parse::Error::NotMail(_)) => {
                    Err(error.cause().to_string())
                }
                _ => Ok(true),
            },
        });
        ControlFlow::Continue(())
    });
    read.map_err(|error| error.cause.to_string())?;
    verdict.unwrap_or(Ok(false))
}

/// An unchanged file keeps its date, so that `index` need not read it again.
fn is_same_content(a: &Path, b: &Path) -> io::Result<bool> {
    let hash = |path| {
        Ok::<_, io::Error>(
            blake3::Hasher::new()
                .update_reader(File::open(path)?)?
                .finalize(),
        )
    };
    Ok(a.metadata()?.len() == b.metadata()?.len() && hash(a)? == hash(b)?)
}
