//! A seeded random history, as the tree after each commit.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use fastrand::Rng;

use crate::support::files_under;

/// Each path's content, and whether it is executable.
pub type Tree = BTreeMap<String, (Vec<u8>, bool)>;

pub struct Commit {
    pub name: &'static str,
    pub login: &'static str,
    pub date: chrono::DateTime<chrono::FixedOffset>,
    pub title: String,
    pub message: String,
    pub tree: Tree,
}

/// What a mailer can carry.
#[derive(Clone, Copy, PartialEq)]
pub enum Range {
    /// Text files with and without a final newline.
    Text,
    /// Also renames, modes, CRLF, binary files and odd names.
    Everything,
}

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

fn line(random: &mut Rng, path: &str) -> Vec<u8> {
    let text = if random.bool() {
        random.choice(LINES).unwrap().into()
    } else {
        format!("step({});", random.u16(..))
    };
    (text + if path.ends_with(".bat") { "\r\n" } else { "\n" }).into()
}

fn edited(random: &mut Rng, path: &str, old: &[u8]) -> Vec<u8> {
    if path.ends_with(".png") {
        return [0]
            .into_iter()
            .chain((0..200).map(|_| random.u8(..)))
            .collect();
    }
    let mut lines: Vec<_> = old
        .split_inclusive(|byte| *byte == b'\n')
        .map(Vec::from)
        .collect();
    for _ in 0..if old.is_empty() {
        25
    } else {
        random.usize(1..4)
    } {
        let at = random.usize(..=lines.len());
        let end = (at + usize::from(random.u8(..3) == 0)).min(lines.len());
        lines.splice(at..end, [line(random, path)]);
    }
    lines.push(
        format!(
            "end({}){}",
            random.u32(..),
            if random.u8(..4) == 0 { "" } else { "\n" }
        )
        .into(),
    );
    lines.concat()
}

fn change(random: &mut Rng, tree: &mut Tree, range: Range) {
    let is_wide = range == Range::Everything;
    let names = [
        "a.c",
        "src/b.c",
        "src/with space.c",
        "run.bat",
        "lens.png",
        "tårn \"x\".c",
    ];
    let new_path = format!(
        "d{}/{}",
        random.u16(..),
        names[random.usize(..if is_wide { 6 } else { 3 })]
    );
    let old_path = random
        .choice(tree.keys())
        .cloned()
        .filter(|_| tree.len() > 2);
    match (random.u8(..9), old_path) {
        (0 | 1, _) | (_, None) => {
            drop(tree.insert(new_path.clone(), (edited(random, &new_path, b""), false)))
        }
        (2, Some(path)) => drop(tree.remove(&path)),
        (3, Some(path)) if is_wide => {
            let file = tree.remove(&path).unwrap();
            tree.insert(format!("moved/{path}"), file);
        }
        (4, Some(path)) if is_wide => tree.get_mut(&path).unwrap().1 ^= true,
        (_, Some(path)) => tree.get_mut(&path).unwrap().0 = edited(random, &path, &tree[&path].0),
    }
}

pub fn random(seed: u64, length: usize, range: Range) -> Vec<Commit> {
    let (mut random, mut tree) = (Rng::with_seed(seed), Tree::new());
    let commit = |number| {
        let before = tree.clone();
        while tree == before || random.bool() {
            change(&mut random, &mut tree, range);
        }
        let (name, login) = random
            .choice([("Ada Lind", "ada"), ("Bo Søndergaard", "bo")])
            .unwrap();
        let zone = chrono::FixedOffset::east_opt(random.i32(-16..24) * 1800).unwrap();
        // Authors' dates are not in the order of the commits.
        let date = chrono::DateTime::from_timestamp(random.i64(1_500_000_000..1_600_000_000), 0)
            .unwrap()
            .with_timezone(&zone);
        let title = format!("Change {number} at the tårn");
        Commit {
            name,
            login,
            date,
            message: format!("{title}\n\nThe reason,\non two lines."),
            title,
            tree: tree.clone(),
        }
    };
    (0..length).map(commit).collect()
}

pub fn read(folder: &Path) -> Tree {
    let entry = |file: &Path| {
        let path = file.strip_prefix(folder).unwrap().to_str().unwrap();
        let is_executable = file.metadata().unwrap().permissions().mode() & 0o100 != 0;
        (!path.starts_with('.'))
            .then(|| (path.to_string(), (fs::read(file).unwrap(), is_executable)))
    };
    files_under(folder)
        .iter()
        .filter_map(|file| entry(file))
        .collect()
}

pub fn write(folder: &Path, tree: &Tree) {
    let old = read(folder);
    old.keys()
        .filter(|path| !tree.contains_key(*path))
        .for_each(|path| fs::remove_file(folder.join(path)).unwrap());
    for (path, (bytes, is_executable)) in tree
        .iter()
        .filter(|(path, file)| old.get(*path) != Some(file))
    {
        let path = folder.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, bytes).unwrap();
        fs::set_permissions(
            &path,
            PermissionsExt::from_mode(if *is_executable { 0o755 } else { 0o644 }),
        )
        .unwrap();
    }
}
