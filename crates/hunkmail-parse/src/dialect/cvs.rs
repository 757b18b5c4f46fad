//! CVS hooks that list the files above the log. loginfo and syncmail open with `Update of`:
//!
//! ```text
//! Update of /cvsroot/lamp/src
//! In directory cvs.example.org:/tmp/cvs-serv1
//!
//! Modified Files:
//!         lamp.c
//! Log Message:
//! Turn more slowly
//!
//! Index: lamp.c
//! ```
//!
//! The hooks of sourceware, OpenBSD and Savannah open with fields. So does NetBSD's, with
//! `Module Name:` and `Committed By:`. FreshCVS opens with the list.
//!
//! ```text
//! CVSROOT:        /cvs
//! Module name:    src
//! Changes by:     ada@example.org 2024/06/03 01:00:00
//!
//! Modified files:
//!         sys/lamp       : lamp.c
//!
//! Log message:
//! ```
//!
//! CVS has no revision for a commit as a whole. Where the text gives no author or date, the
//! hook's mail does: it is sent by the committer's account as the commit is made.

use std::collections::{HashMap, HashSet};

use super::common::cvs_names::{self, KnownNames};
use super::common::{cvs, fields};
use crate::budget::Budget;
use crate::diff::{self, path};
use crate::field::date::Date;
use crate::field::person::Person;
use crate::mail::envelope::Envelope;
use crate::mail::footer;
use crate::record::{File, Record, Status};
use crate::text::{self, TextLine};

const BEFORE_DIRECTORY: &str = "Update of ";
const BEFORE_COMMANDS: &str = "To generate a diff";
const LOG_KEYS: &[&str] = &["Log Message", "Log"];
const OPENING_KEYS: &[&str] = &["CVSROOT", "Module Name", "Modified files"];

/// What the hooks put between the log and the diff.
const LOG_ENDINGS: &[&str] = &[
    "Patches:",
    "ViewCVS links:",
    "CVSWeb URLs:",
    BEFORE_COMMANDS,
    "***** Bogus filespec: ",
    "***** Error reading new file: ",
];

pub fn read(envelope: &Envelope, lines: &[TextLine], budget: &Budget) -> Option<Vec<Record>> {
    if !lines[0].starts_with(BEFORE_DIRECTORY) && !fields::has_key(&lines[0], OPENING_KEYS) {
        return None;
    }
    let (header, mut rest) = text::split_before(lines, |line| {
        fields::has_key(line, LOG_KEYS) || opens_changes(line)
    });
    // Some hooks begin the log on the heading's line, and some leave out a log that is empty.
    let log_opening = fields::any_of(text::first(rest, 1), LOG_KEYS);
    if log_opening.is_some() {
        rest = &rest[1..];
    } else if envelope.subject().is_reply
        || (!header.iter().any(opens_list) && !is_diff_alone(header, rest))
    {
        return None;
    }
    let header = footer::above_signature(header);
    let mut diff = diff::parse_cvs(rest, header, budget);
    let above_diff = if diff.files.is_empty() {
        footer::above_exact_signature(rest)
    } else {
        &rest[..diff.start]
    };
    let (log, _) = text::split_before(above_diff, |line| text::starts_with_any(line, LOG_ENDINGS));

    let place = CvsDirectory::read(envelope, header);
    let mut record = fields::commit(None);
    record.author = author(envelope, header);
    record.date = date(envelope, header);
    record.committed = record.date;
    record.project = place.project().map(String::from);
    let log_lines = log.iter().map(|line| line.after("\t").unwrap_or(line.text));
    record.message = text::join(log_opening.into_iter().chain(log_lines));
    record.list = fields::list_of_notice(envelope);
    record.branch = cvs::branch(header);

    let names = KnownNames::new(envelope.subject().untagged(), &diff.files);
    let mut listed = listed_files(header, place.folder, &names, budget);
    place.complete_paths(&mut diff.files, &listed, budget);
    add_revisions_from_commands(&mut listed, above_diff, budget);
    if announces_folder(&record.message) {
        let path = listed.first().map_or(place.folder, |file| &file.path);
        listed = vec![File::listed(&format!("{path}/"), Status::Added)];
    }
    listed.extend(cvs::imported_files(log, budget));
    diff.into_record(&mut record, listed);
    Some(vec![record])
}

/// Savannah may send each file's diff in a mail of its own, with neither lists nor log.
fn is_diff_alone(header: &[TextLine], rest: &[TextLine]) -> bool {
    ChangesBy::find(header).is_some()
        && rest.first().is_some_and(|line| line.starts_with("Index: "))
}

fn opens_changes(line: &TextLine) -> bool {
    text::starts_with_any(line, &["Index: ", "--- "]) || text::starts_with_any(line, LOG_ENDINGS)
}

fn opens_list(line: &TextLine) -> bool {
    line.split_once(':')
        .is_some_and(|(key, _)| cvs::status_under(key).is_some())
}

/// NetBSD gives the revisions as commands, in which `-r0` stands for no file:
///
/// ```text
/// cvs rdiff -u -r1.1 -r1.2 src/lamp.c \
///     src/motor.c
/// ```
fn add_revisions_from_commands(listed: &mut [File], lines: &[TextLine], budget: &Budget) {
    let (_, commands) = text::split_before(lines, |line| line.starts_with(BEFORE_COMMANDS));
    let positions: HashMap<String, usize> = listed
        .iter()
        .enumerate()
        .map(|(at, file)| (file.path.clone(), at))
        .collect();
    let (mut old, mut new) = ("", "");
    let words = commands
        .iter()
        .flat_map(|line| line.text.split_whitespace());
    for word in words {
        if let Some(revision) = word.strip_prefix("-r") {
            (old, new) = (new, revision);
        } else if let Some(&at) = positions.get(word)
            && budget.charge(old.len() + new.len())
        {
            listed[at].old_revision = path::cvs_revision(old);
            listed[at].new_revision = path::cvs_revision(new);
        }
    }
}

/// `Directory /cvsroot/lamp/doc added to the repository`
fn announces_folder(message: &str) -> bool {
    message.starts_with("Directory ") && message.contains(" added to the repository")
}

/// ```text
/// Changes by:     ada@example.org 2024/06/03 01:00:00
/// Changes by:     Ada Lind <ada>  24/06/03 07:00:00
/// ```
struct ChangesBy<'a> {
    name: &'a str,
    who: &'a str,
    when: &'a str,
}

impl<'a> ChangesBy<'a> {
    fn find(header: &[TextLine<'a>]) -> Option<Self> {
        let value = text::field(header, "Changes by")?;
        if let Some((name, rest)) = value.split_once('<')
            && let Some((who, when)) = rest.split_once('>')
        {
            let name = name.trim();
            return Some(ChangesBy { name, who, when });
        }
        let (who, when) = value.split_once(char::is_whitespace)?;
        let name = "";
        Some(ChangesBy { name, who, when })
    }
}

fn author(envelope: &Envelope, header: &[TextLine]) -> Person {
    if let Some(changes) = ChangesBy::find(header)
        && !changes.name.is_empty()
    {
        return Person {
            name: Some(changes.name.into()),
            ..Person::from_login(changes.who, &envelope.from)
        };
    }
    let sender = &envelope.from;
    let login = text::field(header, "Committed By")
        .or(ChangesBy::find(header).map(|changes| changes.who))
        .or(sender.name.as_deref().and_then(login_in_name))
        .or(sender.local_part());
    match login {
        Some(login) => Person::from_login(login, sender),
        // Some archives show only the name.
        None => envelope.writer(),
    }
}

/// Hosts send under one address for all, with the name `ada`, `ada at Example` or `ada CVS`.
fn login_in_name(name: &str) -> Option<&str> {
    let login = fields::before(name.trim_end_matches(" CVS"), " at ");
    if login.contains(' ') {
        None
    } else {
        Some(login)
    }
}

fn date(envelope: &Envelope, header: &[TextLine]) -> Option<Date> {
    let stated =
        text::field(header, "Date").or(ChangesBy::find(header).map(|changes| changes.when));
    match stated.and_then(|text| cvs::parse_date(text).or(Date::parse(text))) {
        Some(date) => Some(date.with_zone_implied_by(envelope.sent())),
        None => envelope.sent(),
    }
}

/// Where on the server a commit was made.
struct CvsDirectory<'a> {
    /// The repository, such as `/cvsroot/lamp`.
    root: &'a str,
    module: Option<&'a str>,
    /// What the listed names are relative to, from the root on.
    folder: &'a str,
    reach: Reach,
}

/// Where the files of one notice may lie.
#[derive(Clone, Copy)]
enum Reach {
    /// `Update of` comes once for each folder.
    InFolder,
    BelowFolder,
}

impl<'a> CvsDirectory<'a> {
    fn read(envelope: &Envelope, header: &[TextLine<'a>]) -> Self {
        let module = text::field(header, "Module name");
        if let Some(directory) = header.first().and_then(|line| line.after(BEFORE_DIRECTORY)) {
            let directory = directory.trim();
            let root = repository_root(directory, envelope).unwrap_or_default();
            return CvsDirectory {
                root,
                module,
                // After `cvs checkout .`, it is `/cvsroot/lamp/./src`.
                folder: directory[root.len()..]
                    .trim_matches('/')
                    .trim_start_matches("./"),
                reach: Reach::InFolder,
            };
        }
        // NetBSD's lists have the module in every folder.
        let is_netbsd = text::field(header, "Committed By").is_some();
        CvsDirectory {
            root: text::field(header, "CVSROOT").unwrap_or_default(),
            module,
            folder: if is_netbsd {
                ""
            } else {
                module.unwrap_or_default()
            },
            reach: Reach::BelowFolder,
        }
    }

    /// `/cvsroot/lamp` names its project, and `/cvs` or `/home/cvsroot` does not.
    fn project(&self) -> Option<&'a str> {
        let name = fields::last_component(self.root);
        if name.is_empty() || name.contains("cvs") {
            self.module
        } else {
            Some(name)
        }
    }

    /// Gives the files of the diff their paths from the root on. Savannah's hook runs diff in the
    /// folder that all files of the commit lie in, and names a new or removed file from there.
    fn complete_paths(&self, shown: &mut [File], listed: &[File], budget: &Budget) {
        let listed_paths: HashSet<&str> = listed.iter().map(|file| file.path.as_str()).collect();
        let common_folder = common_folder(listed);
        for file in shown {
            let in_common_folder = cvs::join(common_folder, &file.path);
            if listed_paths.contains(in_common_folder.as_str()) {
                file.path = in_common_folder;
            } else {
                file.path = self.path_from_root(&file.path);
            }
            if !budget.charge(file.path.len()) {
                return;
            }
        }
    }

    /// A diff gives a file's path on the server, or its bare name, or the path that is wanted.
    fn path_from_root(&self, path: &str) -> String {
        if !path.contains('/') {
            return cvs::join(self.folder, path);
        }
        if !path.starts_with('/') {
            return path.into();
        }
        if let Reach::InFolder = self.reach {
            return cvs::join(self.folder, fields::last_component(path));
        }
        // The root may end in the module's name: `/sources/lamp/lamp/src/lamp.c`.
        let below_root = path.strip_prefix(self.root).unwrap_or(path);
        match below_root.find(&format!("/{}/", self.folder)) {
            Some(slash) => below_root[slash + 1..].into(),
            None => path.into(),
        }
    }
}

/// The deepest folder that holds all the files.
fn common_folder(files: &[File]) -> &str {
    let mut folder = files.first().map_or("", |file| &file.path);
    for file in files {
        while !folder.is_empty() && !path::lies_in(&file.path, folder) {
            folder = folder.rsplit_once('/').map_or("", |(above, _)| above);
        }
    }
    folder
}

/// The start of the server's directory, up to the module.
fn repository_root<'a>(directory: &'a str, envelope: &Envelope) -> Option<&'a str> {
    // The subject usually repeats the rest: `CVS: lamp/src lamp.c,1.1,1.2`.
    for word in envelope.subject().untagged().split_whitespace().take(2) {
        if let Some(before) = directory.strip_suffix(word)
            && let Some(root) = before.strip_suffix('/')
        {
            return Some(root);
        }
    }
    // A host of many projects has `/cvsroot/PROJECT/MODULE`.
    const HOSTED: &str = "/cvsroot/";
    if let Some(from_project) = directory.strip_prefix(HOSTED)
        && let Some(slash) = from_project.find('/')
    {
        return Some(&directory[..HOSTED.len() + slash]);
    }
    // Elsewhere the root has "cvs" in its name: `/var/lib/cvs/MODULE`.
    let name = directory.find("cvs")?;
    let slash = directory[name..].find('/')?;
    Some(&directory[..name + slash])
}

/// ```text
/// Modified Files:
///       Tag: STABLE
///         sys/lamp       : lamp.c
///                          motor.c
/// Added Files:
///         src/light/lens [netbsd-10]:
///             lens.c
/// ```
fn listed_files(
    header: &[TextLine],
    top_folder: &str,
    known: &KnownNames,
    budget: &Budget,
) -> Vec<File> {
    let mut files = Vec::new();
    let mut heading_status = None;
    let mut folder = String::from(top_folder);
    for line in header {
        if budget.is_spent() {
            break;
        }
        let mut names = line.text;
        if !line.starts_with([' ', '\t'])
            && let Some((key, rest)) = line.text.split_once(':')
        {
            heading_status = cvs::status_under(key);
            names = rest;
        }
        let Some(status) = heading_status else {
            continue;
        };
        if line.value("Tag").is_some() || line.trim() == "No tag" {
            continue;
        }
        if let Some((label, rest)) = split_folder_label(names) {
            // NetBSD puts the branch after the folder.
            folder = cvs::join(top_folder, fields::before(label, " [").trim());
            names = rest;
        }
        let words = cvs_names::words(names, budget);
        if let [name, old, new] = words[..]
            && let Some(status) = status_by_revisions(old, new, status)
        {
            budget.list(
                &mut files,
                File {
                    old_revision: path::cvs_revision(old),
                    new_revision: path::cvs_revision(new),
                    ..File::listed(&cvs::join(&folder, name), status)
                },
            );
        } else {
            files.extend(known.files(&folder, &words, status, budget));
        }
    }
    files
}

/// The text before the colon, and the names after it. A long folder leaves no room for names.
fn split_folder_label(entry: &str) -> Option<(&str, &str)> {
    if let Some(parts) = entry.split_once(": ") {
        return Some(parts);
    }
    Some((entry.trim_end().strip_suffix(':')?, ""))
}

/// FreshCVS gives one path a line, with its old and new revision: `src/horn.c None 1.1`.
/// `None` if the two words are further names.
fn status_by_revisions(old: &str, new: &str, heading_status: Status) -> Option<Status> {
    let is_revision = |word: &str| word == "None" || word.starts_with("1.");
    if !is_revision(old) || !is_revision(new) {
        return None;
    }
    match (old, new) {
        ("None", _) => Some(Status::Added),
        (_, "None") => Some(Status::Deleted),
        _ => Some(heading_status),
    }
}
