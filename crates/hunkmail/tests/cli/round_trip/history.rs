//! A seeded random history, as the tree after each commit.

use std::collections::BTreeMap;
use std::ops::Range;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::{env, fmt, fs};

use chrono::{DateTime, FixedOffset};
use fastrand::Rng;

use crate::support::files_under;

#[derive(Clone, PartialEq)]
pub struct File {
    pub bytes: Vec<u8>,
    is_executable: bool,
}

/// The files, by their paths.
pub type Tree = BTreeMap<String, File>;

#[derive(Clone, Copy)]
pub struct Author {
    pub name: &'static str,
    pub login: &'static str,
}

impl fmt::Display for Author {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{} <{}@example.org>", self.name, self.login)
    }
}

pub struct Commit {
    pub author: Author,
    pub date: DateTime<FixedOffset>,
    pub title: String,
    pub message: String,
    pub tree: Tree,
}

/// What a mailer can carry.
#[derive(Clone, Copy, PartialEq)]
pub enum Changes {
    /// Text files with and without a final newline.
    Text,
    /// Also renames, modes, CRLF, binary files and odd names.
    Everything,
}

const AUTHORS: [Author; 2] = [
    Author {
        name: "Ada Lind",
        login: "ada",
    },
    Author {
        name: "Bo Søndergaard",
        login: "bo",
    },
];

const PLAIN_NAMES: [&str; 3] = ["a.c", "src/b.c", "src/with space.c"];
const ODD_NAMES: [&str; 3] = ["run.bat", "lens.png", "tårn \"x\".c"];

/// Most of them could be taken for the markup of a diff, a notice or an mbox.
const LINES: [&str; 14] = [
    "int lamp;",
    "",
    "\treturn a - b;",
    "-- a comment",
    "++ counter",
    "@@ -1 +1 @@",
    "From the reef",
    "tårn 灯台",
    "trailing space ",
    "diff --git a/x b/x",
    "- ",
    "Modified: x",
    ">From before",
    "ada at example.org",
];

/// `HUNKMAIL_TEST_SEEDS` sets how many histories a test tries.
pub fn seeds() -> Range<u64> {
    match env::var("HUNKMAIL_TEST_SEEDS") {
        Ok(count) => 0..count.parse().unwrap(),
        Err(_) => 0..1,
    }
}

pub fn random(seed: u64, length: usize, changes: Changes) -> Vec<Commit> {
    let mut random = Rng::with_seed(seed);
    let mut tree = Tree::new();
    let mut commits = Vec::new();
    for number in 0..length {
        let before = tree.clone();
        while tree == before || random.bool() {
            change(&mut random, &mut tree, changes);
        }
        let title = format!("Change {number} at the tårn");
        commits.push(Commit {
            author: random.choice(AUTHORS).unwrap(),
            date: date(&mut random),
            message: format!("{title}\n\nThe reason,\non two lines."),
            title,
            tree: tree.clone(),
        });
    }
    commits
}

/// Any date, since authors' dates are not in the order of the commits.
fn date(random: &mut Rng) -> DateTime<FixedOffset> {
    let half_hours = random.i32(-16..24);
    let zone = FixedOffset::east_opt(half_hours * 1800).unwrap();
    let seconds = random.i64(1_500_000_000..1_600_000_000);
    DateTime::from_timestamp(seconds, 0)
        .unwrap()
        .with_timezone(&zone)
}

#[derive(Clone, Copy)]
enum Action {
    Add,
    Delete,
    Rename,
    ChangeMode,
    Edit,
}

fn change(random: &mut Rng, tree: &mut Tree, changes: Changes) {
    let mut names = PLAIN_NAMES.to_vec();
    if changes == Changes::Everything {
        names.extend(ODD_NAMES);
    }
    let new_path = format!("d{}/{}", random.u16(..), random.choice(names).unwrap());
    let old_path = random.choice(tree.keys()).cloned().unwrap_or_default();
    let action = match random.u8(..9) {
        _ if tree.len() < 3 => Action::Add,
        0 | 1 => Action::Add,
        2 => Action::Delete,
        3 if changes == Changes::Everything => Action::Rename,
        4 if changes == Changes::Everything => Action::ChangeMode,
        _ => Action::Edit,
    };
    match action {
        Action::Add => {
            let bytes = edited(random, &new_path, b"");
            tree.insert(
                new_path,
                File {
                    bytes,
                    is_executable: false,
                },
            );
        }
        Action::Delete => {
            tree.remove(&old_path);
        }
        Action::Rename => {
            let file = tree.remove(&old_path).unwrap();
            tree.insert(format!("moved/{old_path}"), file);
        }
        Action::ChangeMode => {
            let file = tree.get_mut(&old_path).unwrap();
            file.is_executable = !file.is_executable;
        }
        Action::Edit => {
            let file = tree.get_mut(&old_path).unwrap();
            file.bytes = edited(random, &old_path, &file.bytes);
        }
    }
}

fn edited(random: &mut Rng, path: &str, old: &[u8]) -> Vec<u8> {
    if path.ends_with(".png") {
        // The zero makes it binary for every tool.
        let mut bytes = vec![0];
        bytes.resize_with(201, || random.u8(..));
        return bytes;
    }

    let mut lines: Vec<Vec<u8>> = old
        .split_inclusive(|byte| *byte == b'\n')
        .map(Vec::from)
        .collect();
    let new_lines = if old.is_empty() {
        25
    } else {
        random.usize(1..4)
    };
    for _ in 0..new_lines {
        let place = random.usize(..=lines.len());
        let replaces = random.u8(..3) == 0;
        if replaces && place < lines.len() {
            lines.remove(place);
        }
        lines.insert(place, line(random, path).into_bytes());
    }

    let mut bytes = lines.concat();
    bytes.extend(format!("end({})", random.u32(..)).bytes());
    let has_final_newline = random.u8(..4) != 0;
    if has_final_newline {
        bytes.push(b'\n');
    }
    bytes
}

fn line(random: &mut Rng, path: &str) -> String {
    let ending = if path.ends_with(".bat") { "\r\n" } else { "\n" };
    if random.bool() {
        format!("{}{ending}", random.choice(LINES).unwrap())
    } else {
        format!("step({});{ending}", random.u16(..))
    }
}

/// A working copy's files, without `.git` and its like.
pub fn read(folder: &Path) -> Tree {
    let mut tree = Tree::new();
    for found in files_under(folder) {
        let path = found.strip_prefix(folder).unwrap().to_str().unwrap();
        if path.starts_with('.') || path.contains("/CVS/") {
            continue;
        }
        let mode = found.metadata().unwrap().permissions().mode();
        let file = File {
            bytes: fs::read(&found).unwrap(),
            is_executable: mode & 0o100 != 0,
        };
        tree.insert(path.to_string(), file);
    }
    tree
}

/// Makes a working copy equal to `tree`, and touches only the files that differ.
pub fn write(folder: &Path, tree: &Tree) {
    let old = read(folder);
    for path in old.keys() {
        if !tree.contains_key(path) {
            fs::remove_file(folder.join(path)).unwrap();
        }
    }
    for (path, file) in tree {
        if old.get(path) == Some(file) {
            continue;
        }
        let target = folder.join(path);
        fs::create_dir_all(target.parent().unwrap()).unwrap();
        fs::write(&target, &file.bytes).unwrap();
        let mode = if file.is_executable { 0o755 } else { 0o644 };
        fs::set_permissions(&target, PermissionsExt::from_mode(mode)).unwrap();
    }
}
