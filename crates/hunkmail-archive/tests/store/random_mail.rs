//! Mail from so few pieces that random queries often hit it.

use fastrand::Rng;

/// Among them, letters whose case folds to another length or to ASCII: Kelvin, long s, sigma,
/// dotted I.
const WORDS: &str = "lamp Lamp LAMP lock loc\u{212a} spin_lock SpinLock ſpin straße STRAẞE οδός \
    ΟΔΌΣ İz iz ız café cafe\u{301} Cafe 灯台 の光";
const FILLERS: [&str; 12] = [
    "@", " at ", "->", "&", "(", "/*", "//", " ", " ", "_", "x", "42",
];
pub const LISTS: [&str; 3] = ["lamp-devel", "lock-commits", "cafe"];
/// Two begin alike, and one could be a Subversion number.
pub const HASHES: [&str; 4] = [
    "abcdef1234567890abcdef1234567890abcdef12",
    "abcdef1999999999abcdef1234567890abcdef12",
    "1234567890123456789012345678901234567890",
    "fedcba9876543210fedcba9876543210fedcba98",
];
pub const NUMBERS: [u32; 3] = [41, 42, 1_234_567];

pub fn pick<T: Copy>(random: &mut Rng, choices: &[T]) -> T {
    choices[random.usize(..choices.len())]
}

pub fn word(random: &mut Rng) -> &'static str {
    pick(random, &Vec::from_iter(WORDS.split(' ')))
}

pub fn text(random: &mut Rng, most_pieces: usize) -> String {
    let mut text = String::new();
    for _ in 0..random.usize(1..=most_pieces) {
        text += match random.u8(..3) {
            0 => pick(random, &FILLERS),
            _ => word(random),
        };
    }
    text
}

fn person(random: &mut Rng) -> String {
    let account = pick(random, &["lamp", "lock", "iz"]);
    format!("{} <{account}@example.org>", word(random))
}

/// Where pipermail has masked the sender's `@`, it may have masked those of the diff too.
fn sender(random: &mut Rng) -> String {
    match random.u8(..4) {
        0 => format!("lamp at example.org ({})", word(random)),
        _ => person(random),
    }
}

fn date(random: &mut Rng) -> String {
    let (day, year) = (random.u8(1..=30), random.u16(2019..2023));
    format!("{day} Jun {year} 23:30:00 -0100")
}

fn path(random: &mut Rng) -> String {
    let extension = pick(random, &["c", "py"]);
    format!("{}/{}.{extension}", word(random), word(random))
}

fn hunk(random: &mut Rng) -> String {
    let heading = text(random, 2);
    let lines = match random.u8(..12) {
        0 => format!("+// {}\n", word(random)),
        1 => "-lamp(1);\n+lamp( 1 );\n".into(),
        _ => {
            let mut lines = format!("+{}\n", text(random, 6));
            for _ in 0..random.usize(..5) {
                let marker = pick(random, &['+', '-', ' ']);
                lines += &format!("{marker}{}\n", text(random, 6));
            }
            lines
        }
    };
    let old = lines.lines().filter(|line| !line.starts_with('+')).count();
    let new = lines.lines().filter(|line| !line.starts_with('-')).count();
    // Now and then the hunk is cut short.
    let new = new + usize::from(random.u8(..15) == 0) * 9;
    format!("@@ -1,{old} +1,{new} @@ {heading}\n{lines}")
}

fn file(random: &mut Rng) -> String {
    let (old, new) = (path(random), path(random));
    let blobs = [pick(random, &HASHES), pick(random, &HASHES)].map(|hash| &hash[..9]);
    match random.u8(..8) {
        0 => format!("diff --git a/{old} b/{new}\nrename from {old}\nrename to {new}\n"),
        1 => format!("diff --git a/{old} b/{new}\ncopy from {old}\ncopy to {new}\n"),
        2 => format!(
            "--- /dev/null\n+++ b/{new}\n@@ -0,0 +1 @@\n+{}\n",
            word(random)
        ),
        3 => format!(
            "--- a/{old}\n+++ /dev/null\n@@ -1 +0,0 @@\n-{}\n",
            word(random)
        ),
        _ => format!(
            "diff --git a/{new} b/{new}\nindex {} 100644\n--- a/{new}\n+++ b/{new}\n{}",
            blobs.join(".."),
            hunk(random)
        ),
    }
}

fn message(random: &mut Rng) -> String {
    let last = match random.u8(..6) {
        0 => format!("Fixes: {}", &pick(random, &HASHES)[..12]),
        1 => format!("This reverts commit {}.", pick(random, &HASHES)),
        2 => format!(
            "git-svn-id: https://example.org/svn/lamp@{} 1",
            pick(random, &NUMBERS)
        ),
        _ => format!("Acked-by: {}", person(random)),
    };
    format!("{}\n> {}\n\n{last}", text(random, 6), text(random, 3))
}

/// An mbox entry: a commit, a notice that no dialect knows, a patch or a plain mail.
pub fn mail(random: &mut Rng) -> String {
    let mut mail = String::from("From a@example.org Mon Jun  3 09:00:00 2024\n");
    mail += &format!("From: {}\n", sender(random));
    for header in ["To", "Cc"] {
        mail += &format!("{header}: {}\n", person(random));
    }
    mail += &format!("Subject: {}\n", text(random, 4));
    let id = pick(random, &["lamp", "spin_lock"]);
    mail += &format!("Message-ID: <{id}.{}@example.org>\n", random.u32(..));
    if random.u8(..9) > 0 {
        mail += &format!("Date: {}\n", date(random));
    }
    if random.bool() {
        mail += &format!("List-Id: <{}.example.org>\n", pick(random, &LISTS));
    }
    if random.u8(..4) == 0 {
        mail += &format!("Content-Type: text/plain; name={}.txt\n", word(random));
    }
    if random.u8(..12) == 0 {
        mail += &format!(
            "\nRepository: lamp\nCommitted by iz\nRevision: {}\n",
            word(random)
        );
    } else if random.u8(..3) == 0 {
        if random.bool() {
            mail += &format!("X-Git-Refname: refs/heads/{}\n", word(random));
        }
        mail += "\nThis is an automated email from a git hook of";
        mail += &format!("\nthe project \"{}\".\n", pick(random, &LISTS));
        mail += &format!("\ncommit {}\n", pick(random, &HASHES));
        mail += &format!("Author: {}\nAuthorDate: {}\n", person(random), date(random));
        mail += &format!("Commit: {}\nCommitDate: {}\n", person(random), date(random));
        mail += &format!("\n    {}\n\n", message(random).replace('\n', "\n    "));
    } else {
        mail += &format!("\n{}\n---\n{}\n", message(random), word(random));
    }
    for _ in 0..random.usize(..3) {
        mail += &file(random);
    }
    mail + "\n"
}

/// The mail as another list passes it on.
pub fn another_copy(random: &mut Rng, mail: &str) -> String {
    let header = match random.u8(..3) {
        0 => format!("List-Id: <{}.example.org>\n", pick(random, &LISTS)),
        1 => format!("Cc: {}\n", person(random)),
        _ => String::new(),
    };
    mail.replacen("\nFrom: ", &format!("\n{header}From: "), 1)
}
