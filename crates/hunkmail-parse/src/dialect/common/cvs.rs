//! What all CVS hooks have in common: headings over lists of files, and the report of an import.

use crate::budget::Budget;
use crate::field::date::Date;
use crate::record::{File, Status};
use crate::text::{self, TextLine};

/// The status of the files under a heading such as `Added Files`.
pub fn status_under(heading: &str) -> Option<Status> {
    match heading.to_ascii_lowercase().trim_end_matches(" files") {
        "modified" => Some(Status::Modified),
        "added" => Some(Status::Added),
        "removed" => Some(Status::Deleted),
        _ => None,
    }
}

/// The branch that the lists name, unless the commit was made on several. The hooks write:
///
/// ```text
///       Tag: STABLE
/// Modified:    src      Tag: STABLE lamp.c
/// Branch:      STABLE
/// Modified files:        (Branch: STABLE)
///         src [STABLE]: lamp.c
/// ```
pub fn branch(lists: &[TextLine]) -> Option<String> {
    let mut found = None;
    for line in lists {
        if line.trim() == "No tag" || line.contains("  No tag ") {
            return None;
        }
        if let Some(name) = branch_in(line)
            && found.replace(name).is_some_and(|earlier| earlier != name)
        {
            return None;
        }
    }
    found.map(String::from)
}

fn branch_in(line: &str) -> Option<&str> {
    if let Some((_, rest)) = line.split_once("Tag:").or(line.split_once("Branch:")) {
        return Some(rest.split_whitespace().next()?.trim_end_matches(')'));
    }
    let (_, rest) = line.split_once(" [")?;
    Some(rest.split_once("]:")?.0)
}

/// The year comes first however short it is, and may count from 1900: `100/06/03` is in 2000.
pub fn parse_date(text: &str) -> Option<Date> {
    let (year, rest) = text.trim().split_once(['/', '-'])?;
    let year = match year.parse::<u16>().ok()? {
        year @ 0..70 => year + 2000,
        year @ 70..200 => year + 1900,
        year => year,
    };
    Date::parse(&format!("{year}-{}", rest.replacen('/', "-", 1)))
}

/// The path of a name in a folder. The hooks call the module's own folder `.`.
pub fn join(folder: &str, name: &str) -> String {
    match (folder, name) {
        ("" | ".", only) | (only, ".") => only.into(),
        _ => format!("{folder}/{name}"),
    }
}

/// `cvs import` lists the files below the log, and marks the new ones with `N`:
///
/// ```text
/// Vendor Tag:     HARBOUR
/// Release Tags:   HORN_1
///
/// N horn/horn.c
/// I horn/horn.o
/// ```
pub fn imported_files(log: &[TextLine], budget: &Budget) -> Vec<File> {
    let (_, report) = text::split_before(log, |line| line.value("Vendor Tag").is_some());
    let paths = report.iter().filter_map(|line| line.after("N "));
    budget.files(paths.map(|path| File::listed(path, Status::Added)))
}
