//! The headers that svnlook and Subversion's mailers put above each file, and property changes.
//!
//! ```text
//! Copied: trunk/lens.c (from r41, trunk/wick.c)
//! ===================================================================
//! --- trunk/lens.c    (rev 0)
//! +++ trunk/lens.c    2024-06-03 07:00:00 UTC (rev 42)
//!
//! Property changes on: trunk/run
//! ___________________________________________________________________
//! Added: svn:executable
//!    + *
//! ```

use super::splitter::{DiffSplitter, HeaderState, Style};
use super::{path, remark};
use crate::mail::footer;
use crate::record::{File, Status};
use crate::text::{self, TextLine};

const EXECUTABLE: u32 = 0o100755;
const REGULAR: u32 = 0o100644;
const SYMLINK: u32 = 0o120000;

const SHORTEST_RULE: usize = 20;
const SVNLOOK_RULE: usize = 67;
/// The path and the rule.
const PROPERTY_HEADER_LINES: usize = 2;

/// Whether a file's diff or properties begin here.
pub fn opens_file(lines: &[TextLine]) -> bool {
    SvnFileHeader::parse(lines).is_some() || path_with_properties(lines).is_some()
}

pub fn read_file_header(splitter: &mut DiffSplitter, lines: &[TextLine]) -> Option<usize> {
    let SvnFileHeader { mut file, used } = SvnFileHeader::parse(lines)?;
    // Outside a notice, a heading that someone underlined may look the same.
    let is_svnlook = lines[used - 1].trim_end().len() == SVNLOOK_RULE;
    if splitter.style != Style::Subversion && !is_svnlook && file.old_path.is_none() {
        return None;
    }
    let has_content = lines.get(used).is_some_and(|next| !next.is_blank());
    if has_content {
        // A mailer's own word for a diff that it leaves out must not make the file an empty one.
        file.incomplete = file.status == Status::Added && !is_usual_below_header(&lines[used..]);
        splitter.open(file, HeaderState::AfterPath);
    } else {
        // svnlook draws its rule only above a diff that it made, so there the file was empty.
        file.incomplete = file.status == Status::Deleted && !is_svnlook;
        splitter.open(file, HeaderState::Ended);
    }
    Some(used)
}

fn is_usual_below_header(lines: &[TextLine]) -> bool {
    const OPENINGS: &[&str] = &[
        "--- ",
        "*** ",
        "@@",
        "diff ",
        "Index: ",
        "Binary",
        "(Binary",
        "Cannot display",
        "(empty)",
    ];
    text::starts_with_any(lines[0].trim_start(), OPENINGS)
        || opens_file(lines)
        || path_in_bare_header(&lines[0]).is_some()
}

struct SvnFileHeader {
    file: File,
    /// The number of its lines.
    used: usize,
}

impl SvnFileHeader {
    fn parse(lines: &[TextLine]) -> Option<SvnFileHeader> {
        if !lines[0].starts_with(|c: char| c.is_ascii_uppercase()) {
            return None;
        }
        let (verb, name) = lines[0].split_once(": ")?;
        let status = match verb {
            "Modified" | "Replaced" => Status::Modified,
            "Added" => Status::Added,
            "Deleted" | "Removed" => Status::Deleted,
            "Copied" | "Copied and modified" => Status::Copied,
            _ => return None,
        };
        let through_rule = lines_through_rule(lines);
        if let Some(file) = copied_file(name) {
            // A copy without changes has no rule below it.
            let used = through_rule.unwrap_or(1);
            return Some(SvnFileHeader { file, used });
        }
        // A log message can say "Added: …" too, so the rule is required.
        let used = through_rule?;
        let file = File::new(path::as_written(name, &lines[used - 1]), status);
        Some(SvnFileHeader { file, used })
    }
}

/// The rule stands right below the path, or below svnmailer's `URL:`, which may be wrapped.
fn lines_through_rule(lines: &[TextLine]) -> Option<usize> {
    let rule = text::first(lines, 4)
        .iter()
        .position(|line| line.is_rule('=', SHORTEST_RULE))?;
    if rule == 1 || lines[1].starts_with("URL:") {
        Some(rule + 1)
    } else {
        None
    }
}

/// `trunk/lens.c (from r41, trunk/wick.c)`, where some mailers write `rev 41`.
fn copied_file(name: &str) -> Option<File> {
    let (new, origin) = name.strip_suffix(')')?.split_once(" (from r")?;
    let mut file = File::new(new, Status::Copied);
    read_origin(&mut file, origin)?;
    Some(file)
}

/// Takes what follows `from r`: `41, trunk/wick.c`, or `ev 41, trunk/wick.c`.
pub fn read_origin(file: &mut File, origin: &str) -> Option<()> {
    let (revision, path) = origin.split_once(", ")?;
    file.old_path = Some(path.trim_matches('/').into());
    file.from_revision = revision.trim_start_matches("ev ").parse().ok();
    Some(())
}

/// The path in a header that has neither a rule nor a diff below it: `Deleted: trunk/wick.c`.
pub fn path_in_bare_header<'a>(line: &TextLine<'a>) -> Option<&'a str> {
    let path = line.after("Deleted: ").or(line.after("Added: "))?;
    Some(path.trim().trim_matches('/'))
}

/// The path in `Property changes on: trunk/run` or `Propchange: trunk/run`, above a rule.
fn path_with_properties<'a>(lines: &[TextLine<'a>]) -> Option<&'a str> {
    let [title, rule, ..] = lines else {
        return None;
    };
    let path = title
        .after("Property changes on:")
        .or(title.after("Propchange:"))?;
    if !rule.is_rule('_', SHORTEST_RULE) && !rule.is_rule('-', SHORTEST_RULE) {
        return None;
    }
    match path::as_written(path, rule).trim_matches('/') {
        "" => Some("."),
        path => Some(path),
    }
}

pub fn read_properties(splitter: &mut DiffSplitter, lines: &[TextLine]) -> Option<usize> {
    let path = path_with_properties(lines)?;
    let mut used = PROPERTY_HEADER_LINES;
    while used < lines.len() && !ends_properties(&lines[used..]) {
        used += 1;
    }
    let block = footer::above_signature(&lines[PROPERTY_HEADER_LINES..used]);

    // They follow the file's diff, if it has one.
    if splitter.files.last().is_none_or(|last| last.path != path) {
        splitter.open(File::new(path, Status::Modified), HeaderState::Ended);
    }
    splitter.headers = HeaderState::Ended;
    let file = splitter.files.last_mut()?;
    let properties = file.properties.get_or_insert_default();
    properties.push_str(&text::prose(block));
    properties.push('\n');
    set_modes(file, block);
    Some(used)
}

fn ends_properties(lines: &[TextLine]) -> bool {
    // `Deleted: svn:executable` is a property.
    let is_path = |name: &str| name.contains('/') && !name.contains(':');
    opens_file(lines)
        || lines[0].starts_with("Index: ")
        || remark::is_truncation_mark(&lines[0])
        || path_in_bare_header(&lines[0]).is_some_and(is_path)
}

/// Turns the properties that git keeps as modes into modes.
fn set_modes(file: &mut File, block: &[TextLine]) {
    for (at, line) in block.iter().enumerate() {
        if names_property(line, "svn:special") && !removes_property(&block[at..]) {
            // Subversion stores a link as the text "link target", which git must not take for
            // content.
            file.new_mode = Some(SYMLINK);
            file.reconstructed = true;
        } else if names_property(line, "svn:executable") && !line.starts_with("Modified:") {
            if removes_property(&block[at..]) {
                file.old_mode = Some(EXECUTABLE);
                file.new_mode = Some(REGULAR);
            } else {
                file.old_mode = Some(REGULAR);
                file.new_mode = Some(EXECUTABLE);
            }
        }
    }
}

/// `Added: svn:executable`, or svnmailer's `svn:executable = *`.
fn names_property(line: &str, property: &str) -> bool {
    line.split_whitespace().take(2).any(|word| word == property)
}

/// Whether the property on the first line is taken away. Three ways to say so:
///
/// ```text
/// Deleted: svn:executable
///
/// --- svn:executable (removed)
///
/// Name: svn:executable
///    - *
/// ```
fn removes_property(lines: &[TextLine]) -> bool {
    let name = &lines[0];
    let value = lines.get(1).map_or("", |line| line.text);
    name.starts_with("Deleted:")
        || name.contains("(removed)")
        || (name.starts_with("Name:") && value.trim_start().starts_with('-'))
}
