//! Every file in `fixtures/dialects` reports the same change, and is named after its dialect.

use hunkmail_parse::{Kind, Record};

use crate::{fixtures, parse};

fn each_record(check: impl Fn(&str, &Record)) {
    for (name, bytes) in fixtures("dialects") {
        let records = parse(&name, &bytes);
        assert_eq!(records.len(), 1, "{name}");
        check(&name, &records[0]);
    }
}

#[test]
fn each_mailer_is_recognised() {
    each_record(|name, record| {
        let dialect = name.split('.').next().unwrap();
        let kind = if matches!(dialect, "patch" | "mercurial-export") {
            Kind::Patch
        } else {
            Kind::Commit
        };
        assert_eq!(
            (record.dialect.as_str(), record.kind, &record.warnings[..]),
            (dialect, kind, &[][..]),
            "{name}"
        );
    });
}

#[test]
fn the_author_is_never_the_bot() {
    each_record(|name, record| {
        assert!(
            matches!(record.author.label(), Some("Ada Lind" | "ada")),
            "{name}: {:?}",
            record.author
        );
        assert!(
            matches!(
                record.author.email.as_deref(),
                None | Some("ada@example.org")
            ),
            "{name}"
        );
    });
}

#[test]
fn every_spelling_of_the_date_is_the_same_moment() {
    each_record(|name, record| {
        assert_eq!(
            record.date.map(|date| date.timestamp()),
            Some(1_717_398_000),
            "{name}"
        )
    });
}

#[test]
fn the_title_has_no_prefix() {
    each_record(|name, record| {
        assert_eq!(record.title.as_deref(), Some("Turn more slowly"), "{name}")
    });
}

#[test]
fn the_revision_is_read_where_the_mail_has_one() {
    each_record(|name, record| {
        let expected = match record.dialect.as_str() {
            "subversion" | "bazaar" => Some("42"),
            "mercurial" => Some("1f3a5c7e9b2d"),
            "cvs" | "patch" | "mm-commits" | "stable-queue" => None,
            _ => Some("1f3a5c7e9b2d4f6a8c0e1f3a5c7e9b2d4f6a8c0e"),
        };
        assert_eq!(
            record.revision.as_ref().map(ToString::to_string).as_deref(),
            expected,
            "{name}"
        );
    });
}

#[test]
fn the_diff_is_read_line_for_line() {
    each_record(|name, record| {
        let [file] = &record.files[..] else {
            panic!("{name}: {:?}", record.files)
        };
        let has_no_diff = name == "github";
        let expected = [" #include \"motor.h\"\n-int period = 8;\n+int period = 12;\n int lit;\n"];
        let hunks: Vec<_> = file.hunks.iter().map(|hunk| hunk.text.as_str()).collect();
        assert_eq!(
            (file.path.as_str(), file.incomplete),
            ("src/lamp.c", has_no_diff),
            "{name}"
        );
        assert_eq!(
            hunks,
            if has_no_diff { &[][..] } else { &expected[..] },
            "{name}"
        );
    });
}
