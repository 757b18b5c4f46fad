//! `diff --git` and the headers below it: modes, renames, blob ids and binary patches.
//!
//! ```text
//! diff --git a/wick.c b/lens.c
//! similarity index 90%
//! rename from wick.c
//! rename to lens.c
//! index 1111111..2222222 100644
//! ```

use super::path;
use super::splitter::{DiffSplitter, HeaderState};
use crate::record::{File, Status};
use crate::text::{self, TextLine};

/// How the ids of the blob with no bytes begin, in SHA-1 and in SHA-256.
const EMPTY_BLOBS: &[&str] = &["e69de29", "473a0f4"];

pub fn read_header(splitter: &mut DiffSplitter, lines: &[TextLine]) -> Option<usize> {
    let mut file = file_in_command(&lines[0])?;
    let mut rest = &lines[1..];

    let wrapped = wrapped_names(rest);
    if let Some(last) = wrapped.last() {
        let new_name = last.trim_end().rsplit(' ').next().unwrap_or_default();
        file.path = new_name.get("b/".len()..).unwrap_or_default().into();
        rest = &rest[wrapped.len()..];
    }

    let mut has_details = false;
    while let [line, below @ ..] = rest
        && let Some(detail) = ExtendedHeader::parse(line.text)
    {
        detail.apply_to(&mut file);
        has_details = true;
        rest = below;
    }

    let next = rest.first().map_or("", |line| line.text);
    let mut headers = HeaderState::Ended;
    if next == "GIT binary patch" {
        rest = read_binary_patch(&mut file, &rest[1..]);
    } else if next == "---" || text::starts_with_any(next, &["--- ", "+++ ", "Binary file"]) {
        headers = HeaderState::AfterPath;
    } else if !has_details && !next.starts_with("@@") {
        // The command is only mentioned.
        return None;
    }
    splitter.open(file, headers);
    Some(lines.len() - rest.len())
}

/// `diff --git a/lamp.c b/lamp.c`, or a merge's `diff --cc lamp.c`.
fn file_in_command(line: &str) -> Option<File> {
    // LLVM's mailer puts two spaces after "diff".
    let (option, names) = line.strip_prefix("diff ")?.trim_start().split_once(' ')?;
    match option {
        "--git" => Some(File::new(path::from_git_names(names), Status::Modified)),
        "--cc" | "--combined" => Some(File {
            combined: true,
            ..File::new(path::unquote(names), Status::Modified)
        }),
        _ => None,
    }
}

/// The lines onto which a mail program wrapped the command's names, if it did:
///
/// ```text
/// diff --git a/src/light/lens/fresnel.c
/// b/src/light/lens/fresnel.c
/// ```
fn wrapped_names<'l, 'a>(below: &'l [TextLine<'a>]) -> &'l [TextLine<'a>] {
    match below {
        [old, new, ..] if old.starts_with("a/") && new.starts_with("b/") => &below[..2],
        [names, ..] if names.starts_with("a/") || names.starts_with("b/") => &below[..1],
        _ => &[],
    }
}

/// One of the lines that git calls extended headers.
pub enum ExtendedHeader<'a> {
    Index {
        old_blob: &'a str,
        new_blob: &'a str,
        /// Given where it does not change.
        mode: Option<u32>,
    },
    OldMode(u32),
    NewMode(u32),
    Created {
        mode: Option<u32>,
    },
    Deleted {
        mode: Option<u32>,
    },
    RenamedFrom(&'a str),
    CopiedFrom(&'a str),
    NewPath(&'a str),
    Similarity(Option<u8>),
}

impl<'a> ExtendedHeader<'a> {
    pub fn parse(line: &'a str) -> Option<Self> {
        let after = |key: &str| line.strip_prefix(key);
        if let Some(value) = after("index ") {
            ExtendedHeader::parse_index(value)
        } else if let Some(mode) = after("old mode ") {
            parse_mode(mode).map(ExtendedHeader::OldMode)
        } else if let Some(mode) = after("new mode ") {
            parse_mode(mode).map(ExtendedHeader::NewMode)
        } else if let Some(modes) = after("mode ") {
            // A merge: `mode 100644,100644..100755`.
            let (_, new) = modes.split_once("..")?;
            parse_mode(new).map(ExtendedHeader::NewMode)
        } else if let Some(mode) = after("new file mode ") {
            Some(ExtendedHeader::Created {
                mode: parse_mode(mode),
            })
        } else if let Some(mode) = after("deleted file mode ") {
            Some(ExtendedHeader::Deleted {
                mode: parse_mode(mode),
            })
        } else if let Some(name) = after("rename from ") {
            Some(ExtendedHeader::RenamedFrom(name))
        } else if let Some(name) = after("copy from ") {
            Some(ExtendedHeader::CopiedFrom(name))
        } else if let Some(name) = after("rename to ").or(after("copy to ")) {
            Some(ExtendedHeader::NewPath(name))
        } else if let Some(share) = after("similarity index ").or(after("dissimilarity index ")) {
            let percent = share.trim_end().trim_end_matches('%');
            Some(ExtendedHeader::Similarity(percent.parse().ok()))
        } else {
            None
        }
    }

    /// `1111111..2222222 100644`, or a merge's `1111111,2222222..3333333`.
    fn parse_index(value: &'a str) -> Option<Self> {
        let (blobs, mode) = value.split_once(' ').unwrap_or((value, ""));
        let (parent_blobs, new_blob) = blobs.split_once("..")?;
        Some(ExtendedHeader::Index {
            old_blob: parent_blobs.split(',').next()?,
            new_blob,
            mode: parse_mode(mode),
        })
    }

    pub fn apply_to(self, file: &mut File) {
        match self {
            ExtendedHeader::Index {
                old_blob,
                new_blob,
                mode,
            } => {
                file.old_blob = blob_id(old_blob);
                file.new_blob = blob_id(new_blob);
                file.old_mode = file.old_mode.or(mode);
                file.new_mode = file.new_mode.or(mode);
            }
            ExtendedHeader::OldMode(mode) => file.old_mode = Some(mode),
            ExtendedHeader::NewMode(mode) => file.new_mode = Some(mode),
            ExtendedHeader::Created { mode } => {
                file.status = Status::Added;
                file.new_mode = mode;
            }
            ExtendedHeader::Deleted { mode } => {
                file.status = Status::Deleted;
                file.old_mode = mode;
            }
            ExtendedHeader::RenamedFrom(name) => {
                file.status = Status::Renamed;
                file.old_path = Some(path::unquote(name));
            }
            ExtendedHeader::CopiedFrom(name) => {
                file.status = Status::Copied;
                file.old_path = Some(path::unquote(name));
            }
            ExtendedHeader::NewPath(name) => file.path = path::unquote(name),
            ExtendedHeader::Similarity(percent) => file.similarity = percent,
        }
    }
}

/// `100644`, or the last of a merge's `100644,100755`.
fn parse_mode(text: &str) -> Option<u32> {
    let last = text.trim_end().rsplit(',').next()?;
    u32::from_str_radix(last, 8).ok()
}

fn blob_id(text: &str) -> Option<String> {
    if !text.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        return None;
    }
    Some(text.to_ascii_lowercase())
}

/// Whether the id is known, and stands for a file with at least one byte. Zeros stand for no file.
pub fn blob_has_content(id: Option<&str>) -> bool {
    let Some(id) = id else {
        return false;
    };
    id.bytes().any(|digit| digit != b'0') && !text::starts_with_any(id, EMPTY_BLOBS)
}

/// Reads the blocks of base 85, forward and perhaps reverse, and returns the lines below them:
///
/// ```text
/// literal 4
/// LcmZQzWMT#Y01f~L
///
/// literal 0
/// HcmV?d00001
/// ```
fn read_binary_patch<'l, 'a>(file: &mut File, lines: &'l [TextLine<'a>]) -> &'l [TextLine<'a>] {
    let mut payload = String::new();
    let mut rest = lines;
    while let [opening, below @ ..] = rest
        && text::starts_with_any(opening, &["literal ", "delta "])
    {
        let (data, below) = text::split_before(below, |line| !is_base85(line));
        for line in &rest[..=data.len()] {
            payload.push_str(line);
            payload.push('\n');
        }
        payload.push('\n');
        let ends_well = below.first().is_none_or(TextLine::is_blank);
        if data.is_empty() || !ends_well {
            file.incomplete = true;
        }
        rest = text::skip_blank(below);
    }
    file.binary = true;
    file.incomplete |= payload.is_empty();
    file.binary_patch = Some(payload);
    rest
}

/// A letter that gives the length, then groups of five characters.
fn is_base85(line: &str) -> bool {
    line.starts_with(|c: char| c.is_ascii_alphabetic())
        && line.len() % 5 == 1
        && !line.contains(' ')
}
