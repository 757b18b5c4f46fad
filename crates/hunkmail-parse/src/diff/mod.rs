//! Finds the files and hunks in a mail's lines.
//!
//! Hunks are bounded by their `@@` counts, so code that looks like a header stays code.
//! Only checked lines reach unidiff, which panics or misreads on raw mail.

mod context;
mod cvs;
mod flattened;
mod git;
mod hunk;
mod path;
pub mod stat;
mod subversion;
mod unified;

use std::collections::HashMap;

use crate::limits::MAX_ITEMS;
use crate::mail::footer;
use crate::text::{self, Line};
use crate::{File, Record, Status, Warning};
pub use cvs::new_file as new_cvs_file;
pub use subversion::opens_file as opens_subversion_file;

/// Which tool's own file headers to expect, beside those that mean the same everywhere.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    Plain,
    Subversion,
    Cvs,
}

/// The diff found in some lines.
#[derive(Debug, Default)]
pub struct Diff {
    pub files: Vec<File>,
    /// The first line of the diff; past the end if there is none.
    pub start: usize,
    /// Text from `start` on that belongs to no file.
    pub stray: String,
    pub warnings: Vec<Warning>,
}

impl Diff {
    pub fn append(&mut self, other: Diff) {
        self.files.extend(other.files);
        self.stray += &other.stray;
        self.warnings.extend(other.warnings);
    }

    /// Moves the diff into the record, with the files that the mail lists but does not show.
    pub fn into_record(mut self, record: &mut Record, listed: Vec<File>) {
        let mut shown: HashMap<_, _> = self
            .files
            .iter()
            .enumerate()
            .map(|(at, file)| (file.path.clone(), at))
            .collect();
        for entry in listed {
            let Some(file) = shown.get(&entry.path).map(|at| &mut self.files[*at]) else {
                shown.insert(entry.path.clone(), self.files.len());
                self.files.push(entry);
                continue;
            };
            file.directory |= entry.directory;
            if file.status == Status::Modified
                || (file.status == Status::Added && entry.old_path.is_some())
            {
                // Property changes alone say nothing about content that the list says has changed.
                file.incomplete |= entry.incomplete
                    && file.hunks.is_empty()
                    && !file.binary
                    && file.status == Status::Modified
                    && file.old_mode.is_none();
                (file.status, file.old_path) = (entry.status, entry.old_path);
            }
        }
        record.files = self.files;
        // In a whole diff from a mailer, what is left over is only the mailer's own boilerplate.
        if !self.warnings.is_empty() || record.kind != crate::Kind::Commit {
            record.add_note(&self.stray);
        }
        self.warnings
            .into_iter()
            .for_each(|warning| record.warn(warning));
    }
}

impl File {
    /// A file that a mail names; its diff may follow, or not.
    pub(crate) fn listed(path: &str, status: Status) -> File {
        let directory = path.ends_with('/');
        let path = Some(path.trim_matches('/'))
            .filter(|path| !path.is_empty())
            .unwrap_or(".");
        File {
            directory,
            incomplete: !directory,
            ..File::new(path, status)
        }
    }
}

pub fn parse(lines: &[Line], style: Style) -> Diff {
    let mut splitter = Splitter {
        style,
        diff: Diff {
            start: lines.len(),
            ..Diff::default()
        },
        header: None,
        stray: Vec::new(),
        stated_removals: None,
    };
    let mut at = 0;
    while at < lines.len() && splitter.diff.files.len() <= MAX_ITEMS {
        let used = splitter.step(&lines[at..]);
        if used.is_some() && !splitter.diff.files.is_empty() {
            splitter.diff.start = splitter.diff.start.min(at);
        } else if at > splitter.diff.start {
            splitter.keep_stray(lines[at]);
        }
        splitter.stated_removals = stat::totals(&lines[at])
            .map(|(_, removed)| removed)
            .or(splitter.stated_removals);
        at += used.unwrap_or(1).max(1);
    }
    let mut diff = splitter.diff;
    diff.stray = text::prose(footer::above_signature(&splitter.stray)) + &diff.stray;
    diff.files.iter_mut().for_each(settle);
    diff
}

/// Which header named the last file, as long as more headers may follow for that same file.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Header {
    /// `Index: path`, which a later header may improve on.
    Index,
    /// A header that gives the true path.
    Exact,
}

struct Splitter<'a> {
    style: Style,
    diff: Diff,
    header: Option<Header>,
    stray: Vec<Line<'a>>,
    /// The deletions in the latest diffstat.
    stated_removals: Option<usize>,
}

impl<'a> Splitter<'a> {
    /// Reads whatever begins at the first line, and says how many lines that took.
    fn step(&mut self, lines: &[Line<'a>]) -> Option<usize> {
        let own_header = match self.style {
            Style::Plain => None,
            Style::Subversion => subversion::read_file_header(self, lines),
            Style::Cvs => cvs::read_whole_file(self, lines),
        };
        own_header
            .or_else(|| match lines[0].bytes().next()? {
                b'd' => flattened::read(self, lines)
                    .or_else(|| git::read_header(self, lines))
                    .or_else(|| self.read_command(lines)),
                b'@' => self.read_hunk(lines, unified::read),
                b'*' => self
                    .read_hunk(lines, context::read)
                    .or_else(|| self.read_names(lines, "*** ", "--- ")),
                b'-' => self.read_names(lines, "--- ", "+++ "),
                b'I' => self.read_index(lines),
                b'=' => self.read_ruled_header(lines),
                b'P' => subversion::read_properties(self, lines),
                _ => None,
            })
            .or_else(|| self.read_remark(&lines[0]))
    }

    fn open(&mut self, file: File, header: Option<Header>) {
        if self.header == Some(Header::Index)
            && self.diff.files.last().is_some_and(|last| {
                file.path.ends_with(&last.path) || last.path.ends_with(&file.path)
            })
        {
            self.diff.files.pop();
        }
        self.diff.files.push(file);
        self.header = header;
    }

    fn warn(&mut self, warning: Warning) {
        if !self.diff.warnings.contains(&warning) {
            self.diff.warnings.push(warning);
        }
    }

    fn keep_stray(&mut self, line: Line<'a>) {
        if line.starts_with('+') && !line.starts_with("+++") && !line.starts_with("+--") {
            self.warn(Warning::StrayDiffLines);
        }
        if !line.is_blank() || self.stray.last().is_some_and(|last| !last.is_blank()) {
            self.stray.push(line);
        }
    }

    fn read_hunk(
        &mut self,
        lines: &[Line],
        read: fn(&[Line]) -> Option<hunk::Read>,
    ) -> Option<usize> {
        let file = self.diff.files.last_mut()?;
        let read = read(lines)?;
        file.reconstructed |= read.repaired;
        file.combined |= read.combined;
        self.header = None;
        if !read.hunk.add_to(file) {
            self.warn(Warning::CutHunk);
        }
        if read.repaired {
            self.warn(Warning::DamagedHunk);
        }
        Some(read.used)
    }

    /// The two lines that name the old and the new file.
    fn read_names(&mut self, lines: &[Line], old_mark: &str, new_mark: &str) -> Option<usize> {
        let (old, new) = (
            lines.first()?.after(old_mark)?,
            lines.get(1)?.after(new_mark)?,
        );
        let opens_hunk =
            |line: &Line| line.starts_with("@@") || line.starts_with("***************");
        if self.header.is_none() && !text::first(&lines[2..], 3).iter().any(opens_hunk) {
            return None;
        }
        let named = path::file_from_names(old, new);
        match (self.header.take(), self.diff.files.last_mut()) {
            (Some(header), Some(file)) => {
                // quilt's `Index:` carries the tree's name, which the two names reveal.
                if header == Header::Index
                    && self.style == Style::Plain
                    && path::differ_in_root(old, new)
                {
                    file.path = named.path;
                }
                if file.status == Status::Modified {
                    file.status = named.status;
                }
            }
            _ => self.diff.files.push(named),
        }
        Some(2)
    }

    fn read_index(&mut self, lines: &[Line]) -> Option<usize> {
        let name = lines[0].after("Index: ")?.trim();
        let next = lines.get(1)?;
        if !["====", "diff ", "--- ", "*** ", "RCS file"]
            .iter()
            .any(|start| next.starts_with(start))
        {
            return None;
        }
        let is_detail = |line: &&Line| {
            ["====", "RCS file: ", "retrieving revision "]
                .iter()
                .any(|start| line.starts_with(start))
        };
        let details = &lines[1..1 + lines[1..].iter().take_while(is_detail).count()];
        let full_path = text::field(details, "RCS file")
            .filter(|_| self.style == Style::Cvs)
            .and_then(cvs::path_in_repository);
        let name = name
            .strip_suffix(" (added)")
            .or(name.strip_suffix(" (deleted)"))
            .unwrap_or(name);
        self.diff.files.push(File::new(
            full_path.unwrap_or_else(|| name.into()),
            Status::Modified,
        ));
        self.header = Some(Header::Index);
        Some(1 + details.len())
    }

    /// The command that diff, CVS or Mercurial echoes above a file.
    fn read_command(&mut self, lines: &[Line]) -> Option<usize> {
        let arguments = lines[0].after("diff -")?;
        if let Some(path) = path::from_mercurial_command(arguments) {
            self.open(File::new(path, Status::Modified), Some(Header::Exact));
            return Some(1);
        }
        let names_follow = || {
            text::first(&lines[1..], 2)
                .iter()
                .any(|line| line.starts_with("+++ ") || line.starts_with("*** "))
        };
        if self.header.is_none() && names_follow() {
            let skipped =
                usize::from(!lines[1].starts_with("--- ") && !lines[1].starts_with("*** ")) + 1;
            let names = self
                .read_names(&lines[skipped..], "--- ", "+++ ")
                .or_else(|| self.read_names(&lines[skipped..], "*** ", "--- "))?;
            return Some(skipped + names);
        }
        self.header.map(|_| 1)
    }

    /// Bazaar's `=== modified file 'path'`, or GitLab's path between two rules.
    fn read_ruled_header(&mut self, lines: &[Line]) -> Option<usize> {
        if let Some(file) = path::file_from_bazaar_header(&lines[0]) {
            self.open(file, Some(Header::Exact));
            return Some(1);
        }
        let [above, name, below, next, ..] = lines else {
            return None;
        };
        let is_rule = |line: &Line| line.len() == 37 && line.is_rule('=', 37);
        if !is_rule(above)
            || !is_rule(below)
            || !(["@@", "--- ", "Binary", "The diff"]
                .iter()
                .any(|start| next.starts_with(start))
                || next.is_blank())
        {
            return None;
        }
        let file = match name.trim_end_matches(" deleted").split_once(" → ") {
            Some((old, new)) => File {
                old_path: Some(old.into()),
                ..File::new(new, Status::Renamed)
            },
            None => File::new(name.trim_end_matches(" deleted"), Status::Modified),
        };
        self.open(file, Some(Header::Exact));
        Some(3)
    }

    /// A mailer's word in place of content: binary, or too long.
    fn read_remark(&mut self, line: &Line) -> Option<usize> {
        let is_binary = [
            "Binary file",
            "(Binary files differ",
            "Cannot display: file marked as a binary",
        ]
        .iter()
        .any(|start| line.starts_with(start));
        if is_binary && self.header.is_none() && !self.diff.files.is_empty() {
            let (old, new) = line
                .after("Binary files ")?
                .strip_suffix(" differ")?
                .split_once(" and ")?;
            self.diff.files.push(path::file_from_names(old, new));
        }
        let file = self.diff.files.last_mut()?;
        if is_binary {
            file.binary = true;
        } else if is_truncation_mark(line) {
            file.incomplete = true;
            self.warn(Warning::Truncated);
        } else {
            return None;
        }
        self.header = None;
        Some(1)
    }
}

pub fn is_truncation_mark(line: &str) -> bool {
    let opens_remark = line.starts_with(['[', '(', '*', '.', '<', '@'])
        || ["Diff ", "diffs ", "The diff "]
            .iter()
            .any(|start| line.starts_with(start));
    let phrases = [
        "truncated",
        "lines suppressed",
        "lines stripped",
        "lines skipped",
        "lines omitted",
        "too large",
        "size exceeds",
    ];
    opens_remark
        && line.len() < 120
        && !line.starts_with("@@ -")
        && phrases
            .iter()
            .any(|phrase| line.to_ascii_lowercase().contains(phrase))
}

/// Draws the conclusions that need the whole file.
fn settle(file: &mut File) {
    let content_differs = |blob: &Option<String>| {
        blob.as_deref()
            .is_some_and(|blob| !git::is_empty_blob(blob))
    };
    let unexplained = file.status == Status::Modified
        && file.old_mode == file.new_mode
        && file.properties.is_none()
        && !file.directory;
    let promises_hunks = unexplained
        || (file.old_blob != file.new_blob
            && (content_differs(&file.old_blob) || content_differs(&file.new_blob)));
    file.incomplete |= file.hunks.is_empty() && !file.binary && promises_hunks;
}
