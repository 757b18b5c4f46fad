//! What CVS and Subversion notices say besides their lines: revisions, branches and lists.

use hunkmail_parse::{Kind, Record, Status, parse_mail};

use crate::fixture::Fixture;

fn fixture(name: &str) -> Record {
    let fixtures = Fixture::all();
    let fixture = fixtures.iter().find(|fixture| fixture.name == name);
    fixture.unwrap().records().remove(0)
}

/// Each file's old and new revision.
fn revisions(record: &Record) -> String {
    let mut pairs = Vec::new();
    for file in &record.files {
        let old = file.old_revision.as_deref().unwrap_or("none");
        let new = file.new_revision.as_deref().unwrap_or("none");
        pairs.push(format!("{old} {new}"));
    }
    pairs.join(", ")
}

#[test]
fn every_cvs_hook_gives_the_revisions() {
    for fixture in Fixture::in_folder("dialects") {
        let record = fixture.only_record();
        let expected = match record.dialect.as_str() {
            "cvs" => "1.1 1.2",
            "kde" if fixture.name == "kde.cvs" => "1.1 1.2",
            _ => "none none",
        };
        assert_eq!(revisions(&record), expected, "{}", fixture.name);
    }
    for (name, expected) in [
        ("cvs-new-file", "none 1.1, 1.4 none"),
        ("netbsd-branch", "1.1 1.2, none none, none none, none none"),
    ] {
        assert_eq!(revisions(&fixture(name)), expected, "{name}");
    }
}

#[test]
fn a_cvs_notice_names_its_branch() {
    for (name, expected) in [
        ("cvs-names-with-spaces", Some("STABLE")),
        ("log-accum-every-kind-of-file", Some("STABLE")),
        ("netbsd-branch", Some("netbsd-10")),
        ("cvs.syncmail", None),
    ] {
        assert_eq!(fixture(name).branch.as_deref(), expected, "{name}");
    }
}

#[test]
fn a_cvs_notice_needs_no_log_below_its_heading() {
    for (log, expected) in [
        ("", ""),
        ("Log Message:\n", ""),
        ("Log: Drop it\n", "Drop it"),
    ] {
        let mail = format!(
            "From: ada@example.org\nSubject: src\n\nUpdate of /cvsroot/lamp/src\n\n\
             Removed Files:\n\twick.c\n{log}\n--- wick.c DELETED ---\n"
        );
        let record = parse_mail(mail.as_bytes()).unwrap().remove(0);
        assert_eq!(record.kind, Kind::Commit);
        assert_eq!(record.message, expected);
        assert_eq!(record.files.len(), 1);
    }
}

#[test]
fn a_copy_keeps_the_revision_that_it_was_made_from() {
    for name in ["subversion-paths", "subversion-without-diffs"] {
        let files = fixture(name).files;
        let copied: Vec<_> = files.iter().filter_map(|file| file.from_revision).collect();
        assert_eq!(copied, [42], "{name}");
    }
}

#[test]
fn a_lists_tag_is_not_taken_for_the_project() {
    for (tags, list, project) in [
        ("[Lamp-watch]", Some("lamp-watch"), None),
        ("[lamp-svncheckins]", Some("lamp-svncheckins"), None),
        (
            "[Lamp-commit-watch] [horn]",
            Some("lamp-commit-watch"),
            Some("horn"),
        ),
        ("[lamp-tools]", None, Some("lamp-tools")),
        ("[Lamp-SDK]", None, Some("Lamp-SDK")),
    ] {
        let mail = format!(
            "From: ada@example.org\nSubject: {tags} r42 - trunk\n\nAuthor: ada\nNew Revision: 42\n"
        );
        let record = parse_mail(mail.as_bytes()).unwrap().remove(0);
        assert_eq!(record.list.as_deref(), list, "{tags}");
        assert_eq!(record.project.as_deref(), project, "{tags}");
    }
}

#[test]
fn a_table_with_more_rows_than_a_mail_may_have_commits_is_read_whole() {
    const ROWS: usize = 10_050;
    let mut mail = String::from(
        "From: ada@example.org\nSubject: cvs commit: lamp\n\n\
        ada         2004/06/03 09:00:00\n\n  Modified:    .        0.c\n  Log:\n  Dim.\n  \n  \
        Revision  Changes    Path\n",
    );
    for number in 0..ROWS {
        mail += &format!("  1.2       +1 -1      lamp/{number}.c\n");
    }
    let records = hunkmail_parse::parse_mail(mail.as_bytes()).unwrap();
    assert_eq!(records[0].files.len(), ROWS);
}

#[test]
fn a_replaced_file_is_deleted_and_added_whichever_half_the_diff_shows() {
    let shown = |verb: &str, hunk: &str| {
        format!(
            "\n{verb}: trunk/lamp.c\n{}\n--- a\n+++ b\n{hunk}\n",
            "=".repeat(67)
        )
    };
    let old = shown("Deleted", "@@ -1 +0,0 @@\n-wick");
    let new = shown("Added", "@@ -0,0 +1 @@\n+lens");
    let read = |lists: &str, diff: &str| {
        let mail = format!(
            "From: ada@example.org\nSubject: r42\n\nAuthor: ada\nNew Revision: 42\n\n{lists}Log:\nSwap\n{diff}"
        );
        parse_mail(mail.as_bytes()).unwrap().remove(0)
    };
    let (added, removed) = ("Added:\n   trunk/lamp.c\n", "Removed:\n   trunk/lamp.c\n");
    for lists in [[added, removed].concat(), [removed, added].concat()] {
        for (diff, lacks_old, lacks_new) in [
            (format!("{old}{new}"), false, false),
            (old.clone(), false, true),
            (new.clone(), true, false),
            (String::new(), true, true),
        ] {
            let record = read(&lists, &diff);
            let found = record
                .files
                .iter()
                .map(|file| (file.status, file.incomplete));
            let expected = [(Status::Deleted, lacks_old), (Status::Added, lacks_new)];
            assert!(found.eq(expected), "{lists}{diff}");
            assert_eq!(record.id, read(added, &diff).id, "{lists}{diff}");
        }
    }
}
