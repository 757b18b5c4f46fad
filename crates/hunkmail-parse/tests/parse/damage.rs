//! Mail that a server, an archiver or the mailer itself damaged on the way.

use hunkmail_parse::{Record, Warning, parse_mail};

const SUBVERSION: &str = "Author: ada\nNew Revision: 42\n\nLog:\nTurn\n\n\
    Modified: trunk/lamp.c\n==============================\n\
    --- trunk/lamp.c\t(rev 41)\n+++ trunk/lamp.c\t(rev 42)\n";
const CVS: &str =
    "Update of /cvsroot/lamp/src\n\nModified Files:\n\tlamp.c\nLog Message:\nTurn\n\n";
const UNIFIED: &str = "Index: lamp.c\n====\n--- lamp.c\n+++ lamp.c\n";
const CONTEXT: &str = "Index: lamp.c\n====\n*** lamp.c\n--- lamp.c\n***************\n";

fn read(body: &str) -> Record {
    let mail = format!("From: ada@example.org\nSubject: Turn\n\n{body}");
    parse_mail(mail.as_bytes()).unwrap().remove(0)
}

fn hunks(record: &Record) -> Vec<String> {
    let hunks = record.files.iter().flat_map(|file| &file.hunks);
    hunks
        .map(|hunk| format!("{}\n{}", hunk.range(), hunk.text))
        .collect()
}

/// A program that breaks long lines.
struct Server {
    /// Of a piece, with its indent and without its mark.
    width: usize,
    mark: &'static str,
    indent: &'static str,
}

const SENDMAIL: Server = Server {
    width: 989,
    mark: "!",
    indent: " ",
};
const RELAY: Server = Server {
    width: 2039,
    mark: "!",
    indent: " ",
};
const POSTFIX: Server = Server {
    width: 998,
    mark: "",
    indent: " ",
};
const BUFFER: Server = Server {
    width: 2047,
    mark: "",
    indent: "",
};

impl Server {
    fn send(&self, text: &str) -> String {
        let mut sent = String::new();
        for line in text.split_terminator('\n') {
            let mut rest = line.to_owned();
            while rest.len() > self.width + self.mark.len() {
                sent += &format!("{}{}\n", &rest[..self.width], self.mark);
                rest = format!("{}{}", self.indent, &rest[self.width..]);
            }
            sent += &format!("{rest}\n");
        }
        sent
    }
}

/// A hunk with one long line, in which any piece may begin like a line of a diff.
fn random_hunk(random: &mut fastrand::Rng) -> String {
    let count = random.usize(1..6);
    let long = random.usize(..count);
    let mut lines = Vec::new();
    for at in 0..count {
        let width = if at == long {
            random.usize(2100..7000)
        } else {
            20
        };
        let marker = random.choice([' ', '+', '-']).unwrap();
        let text: String = (0..width)
            .map(|_| random.choice(b"abcde +-".map(char::from)).unwrap())
            .collect();
        lines.push(format!("{marker}x{text};\n"));
    }
    let old = lines.iter().filter(|line| !line.starts_with('+')).count();
    let new = lines.iter().filter(|line| !line.starts_with('-')).count();
    format!("@@ -5,{old} +5,{new} @@\n{}", lines.concat())
}

#[test]
fn folded_lines_are_joined_as_they_were_and_flagged() {
    let routes: [&[Server]; 5] = [
        &[SENDMAIL],
        &[RELAY],
        &[POSTFIX],
        &[BUFFER],
        &[BUFFER, RELAY, SENDMAIL],
    ];
    let mut random = fastrand::Rng::with_seed(14);
    for (number, route) in routes.iter().enumerate() {
        for _ in 0..60 {
            let body = format!(
                "{SUBVERSION}{}@@ -90 +90 @@\n-a\n+b\n",
                random_hunk(&mut random)
            );
            let whole = read(&body);
            assert_eq!(whole.warnings, []);

            let record = read(&route.iter().fold(body, |text, server| server.send(&text)));
            assert_eq!(hunks(&record), hunks(&whole), "route {number}");
            assert_eq!(record.warnings, [Warning::DamagedHunk]);
            assert!(record.files[0].reconstructed && !record.files[0].incomplete);
        }
    }
}

#[test]
fn a_line_that_is_just_as_long_as_a_piece_stays_as_it_is() {
    for line in ["x".repeat(989), "x".repeat(997), "x".repeat(2046)] {
        let hunk = format!("@@ -1 +1,2 @@\n+{line}\n int lit;\n");
        let record = read(&format!("{SUBVERSION}{hunk}\n\nDeleted: trunk/wick.c\n"));
        assert_eq!(hunks(&record), [hunk]);
        assert_eq!(record.warnings, []);
    }
}

#[test]
fn folds_are_undone_in_context_diffs_and_new_files() {
    let line = "0123456789".repeat(250);
    for changes in [
        format!("{CONTEXT}*** 1 ****\n! a\n--- 1,2 ----\n! {line}\n! b\n"),
        format!("--- NEW FILE: lens.c ---\n{line}\nb\n"),
    ] {
        for server in [SENDMAIL, POSTFIX, BUFFER] {
            let record = read(&server.send(&format!("{CVS}{changes}")));
            let added: Vec<&str> = record.files[0].added_lines().collect();
            assert_eq!(added, [&line, "b"]);
            assert!(record.files[0].reconstructed);
        }
    }
}

#[test]
fn carriage_returns_that_became_line_ends_are_restored() {
    for hunk in [
        "@@ -0,0 +1 @@\n+/*\r * lamp\r */\r\rint lit;\n\\ No newline at end of file\n",
        "@@ -1 +1,3 @@\n a\n+b\r\rc\n+d\n",
    ] {
        let record = read(&format!("{SUBVERSION}{}", hunk.replace('\r', "\n")));
        assert_eq!(hunks(&record), [hunk]);
        assert_eq!(record.warnings, [Warning::DamagedHunk]);
    }
}

#[test]
fn a_fold_is_not_taken_for_a_carriage_return() {
    let line = "int lit;\r\r  // on\r".repeat(400);
    let hunk = format!("@@ -0,0 +1 @@\n+{line}end\n\\ No newline at end of file\n");
    let routes: [&[Server]; 2] = [&[SENDMAIL], &[BUFFER, RELAY, SENDMAIL]];
    for route in routes {
        let sent = route
            .iter()
            .fold(hunk.clone(), |text, server| server.send(&text));
        let record = read(&format!("{SUBVERSION}{}", sent.replace('\r', "\n")));
        assert_eq!(hunks(&record), [hunk.as_str()]);
    }
}

#[test]
fn the_lines_below_a_gap_are_kept_without_numbers() {
    const GAP: &str = "[...990 lines suppressed...]";
    let cases: [(String, &[&str]); 4] = [
        (
            format!("{UNIFIED}@@ -1,900 +1,900 @@\n-a\n{GAP}\n+b\n c\n\n--- bell.c DELETED ---"),
            &["@@ -0 +0,2 @@\n+b\n c\n"],
        ),
        (
            format!(
                "{UNIFIED}@@ -1,900 +1,900 @@\n-a\n{GAP}\n-b\n@@ -950 +950 @@\n-c\n+d\n-- \nAda"
            ),
            &["@@ -0 +0,0 @@\n-b\n", "@@ -950 +950 @@\n-c\n+d\n"],
        ),
        (
            format!("{CONTEXT}*** 1,900 ****\n! a\n{GAP}\n! b\n+ c\n  d\n"),
            &["@@ -0 +0,3 @@\n+b\n+c\n d\n"],
        ),
        (
            format!("{CONTEXT}*** 1,999 ****\n! a\n{GAP}\n! b\n- c\n--- 1 ----\n! d\n"),
            &["@@ -0,2 +0,0 @@\n-b\n-c\n", "@@ -0,0 +0 @@\n+d\n"],
        ),
    ];
    for (changes, expected) in cases {
        let record = read(&format!("{CVS}{changes}"));
        assert_eq!(hunks(&record)[1..], *expected, "{changes}");
        assert!(record.files[0].incomplete);
        for line in record.files[0].hunks[1].lines() {
            assert_eq!((line.old_number, line.new_number), (None, None));
        }
    }
}
