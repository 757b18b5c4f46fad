//! Mail that trips simple parsers. Each file in `fixtures/hard` has a snapshot of what it must give.

use hunkmail_parse::{File, Record};

use crate::{fixtures, parse};

fn describe_file(file: &File) -> String {
    let flags = [
        (file.binary, " binary"),
        (file.directory, " directory"),
        (file.incomplete, " incomplete"),
        (file.reconstructed, " reconstructed"),
    ];
    let mut text = format!("{} {}", file.status.name(), file.path);
    text.extend(file.old_path.iter().map(|old| format!(" from {old}")));
    text.extend(
        flags
            .iter()
            .filter(|(is_set, _)| *is_set)
            .map(|(_, name)| *name),
    );
    text.extend(
        file.hunks
            .iter()
            .map(|hunk| format!("\n  {} {:?}", hunk.range(), hunk.text)),
    );
    text
}

fn describe(record: &Record) -> String {
    let date = record
        .date
        .map_or("no date".into(), |date| date.to_string());
    let author = record.author.label().unwrap_or("nobody");
    let mut lines = vec![format!(
        "{} ({}) by {author}, {date}",
        record.kind.name(),
        record.dialect
    )];
    lines.push(format!("message {:?}", record.message));
    lines.extend(
        record
            .warnings
            .iter()
            .map(|warning| format!("warning: {warning}")),
    );
    lines.extend(record.files.iter().map(describe_file));
    lines.join("\n")
}

#[test]
fn hard_mail_gives_the_right_records() {
    for (name, bytes) in fixtures("hard") {
        let records: Vec<_> = parse(&name, &bytes).iter().map(describe).collect();
        insta::with_settings!({ prepend_module_to_snapshot => false, omit_expression => true }, {
            insta::assert_snapshot!(name, records.join("\n\n"));
        });
    }
}

#[test]
fn a_cut_or_reconstructed_diff_is_not_offered_as_a_patch() {
    let unsound = |record: &Record| {
        record
            .files
            .iter()
            .any(|file| file.incomplete || file.reconstructed)
    };
    let records: Vec<_> = fixtures("hard")
        .iter()
        .flat_map(|(name, bytes)| parse(name, bytes))
        .filter(unsound)
        .collect();
    assert!(records.len() >= 4);
    for record in records {
        assert!(record.to_patch().is_err(), "{:?}", record.title);
    }
}

#[test]
fn an_exported_patch_gains_no_header_from_a_subject_or_name() {
    let mail = "From: =?utf-8?q?Ada=0ABcc=3A_x=40example.org?= <ada@example.org>\n\
        Date: Mon, 3 Jun 2024 09:00:00 +0200\n\
        Subject: =?utf-8?q?[PATCH]_a=0D=0AX-Added:_1?=\n\n--- a/a\n+++ b/a\n@@ -1 +1 @@\n-a\n+b\n";
    let patch =
        String::from_utf8(parse("injection", mail.as_bytes())[0].to_patch().unwrap()).unwrap();
    let header = patch.split("\n\n").next().unwrap();
    assert!(header.contains("Subject: "), "{patch}");
    assert!(
        !header
            .split(['\n', '\r'])
            .any(|line| line.starts_with("Bcc") || line.starts_with("X-Added")),
        "{patch}"
    );
}

#[test]
fn a_colon_after_the_tag_is_no_part_of_the_title() {
    let mail = b"From: ada@example.org\nSubject: [PATCH 2/2]: lamp: turn\n\n--- a/a\n+++ b/a\n@@ -1 +1 @@\n-a\n+b\n";
    assert_eq!(parse("colon", mail)[0].title.as_deref(), Some("lamp: turn"));
}

#[test]
fn a_hunk_of_many_thousand_lines_keeps_its_counts_and_its_bytes() {
    let lines = [
        " a\n-b\n+c\n".repeat(2000).as_bytes(),
        b"+t\xe5rn\n",
        " d\n".repeat(5000).as_bytes(),
    ]
    .concat();
    for (old_lines, is_cut) in [(9000, false), (9001, true)] {
        let head = format!(
            "From: a@example.org\nSubject: a\n\n--- a/a\n+++ b/a\n@@ -1,{old_lines} +1,9001 @@\n"
        );
        let file = parse("long", &[head.as_bytes(), &lines].concat())
            .remove(0)
            .files
            .remove(0);
        assert_eq!(
            (file.added, file.removed, file.incomplete),
            (2001, 2000, is_cut)
        );
        assert!(file.hunks[0].original.as_ref() == Some(&lines));
    }
}
