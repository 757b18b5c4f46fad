//! A rule for saved pages does not fire on a diff or a log, even if the patched file is such a page.

use crate::fixture::{Fixture, only_record};

const LOG_ENTRY: &str = "commit 1f3a5c7e9b2d4f6a8c0e1f3a5c7e9b2d4f6a8c0e\n\
    Author: Chen Dahl <chen@example.org>\nDate:   Tue Mar 10 06:06:02 2020 +0100\n";

/// A hunk that has these lines with the marker, and then changes one more.
fn hunk_text(marker: char, lines: &[&str]) -> String {
    let marked: String = lines
        .iter()
        .map(|line| format!("{marker}{line}\n"))
        .collect();
    marked + "-off\n+on\n"
}

#[test]
fn any_stretch_of_a_page_may_be_in_a_hunk() {
    const STRETCH: usize = 12;
    let mut texts = vec![String::from(
        "[main]\n [Ada Lind]\n Next message\n━━━\nJune\nnoon\n",
    )];
    for page in Fixture::in_folder("pages") {
        texts.push(String::from_utf8(page.bytes).unwrap());
    }
    let tops = [
        String::from("diff --git a/page b/page\n"),
        String::new(),
        String::from("Save the page\n\n"),
        format!("{LOG_ENTRY}\n    Save the page\n\ndiff --git a/page b/page\n"),
    ];
    for text in &texts {
        let lines: Vec<&str> = text.lines().collect();
        for start in 0..lines.len() {
            let stretch = &lines[start..lines.len().min(start + STRETCH)];
            for (marker, top) in [' ', '-', '+'].into_iter().cycle().skip(start).zip(&tops) {
                let old = 1 + stretch.len() * usize::from(marker != '+');
                let new = 1 + stretch.len() * usize::from(marker != '-');
                let hunk = hunk_text(marker, stretch);
                let diff = format!("{top}--- a/page\n+++ b/page\n@@ -1,{old} +1,{new} @@\n{hunk}");

                let record = only_record(&diff);
                let author = top.starts_with("commit").then_some("Chen Dahl");
                assert_eq!(record.author.label(), author, "{diff}");
                assert_eq!(record.warnings, [], "{diff}");
                assert_eq!(record.files.len(), 1, "{diff}");
                assert_eq!(record.files[0].hunks[0].text, hunk, "{diff}");
            }
        }
    }
}

#[test]
fn a_line_of_a_message_is_no_sender() {
    for line in [
        "[ Upstream commit 1f3a5c7 ]",
        "[Backport]",
        "Reported by ada at example.org",
        "Tested on Mon, 03 Jun 2024 09:00:00 +0200",
    ] {
        let diff = "--- a/lamp.c\n+++ b/lamp.c\n@@ -1 +1 @@\n-off\n+on\n";
        let bare = only_record(&format!("Light the lamp\n\n{line}\n\n{diff}"));
        assert_eq!((bare.author.label(), bare.date), (None, None), "{line}");
        assert!(bare.message.ends_with(line), "{line}");

        let logged = only_record(&format!(
            "{LOG_ENTRY}\n    Light\n\n    {line}\n\n    Next message\n"
        ));
        assert_eq!(logged.author.label(), Some("Chen Dahl"), "{line}");
        assert_eq!(logged.message, format!("Light\n\n{line}\n\nNext message"));
    }
}

#[test]
fn a_commit_that_a_message_cites_is_not_the_change() {
    let record = only_record(&format!(
        "Light the lamp\n\nIt is dark since:\n\n{LOG_ENTRY}\n    Save oil\n\nShips need it.\n\n\
        --- a/lamp.c\n+++ b/lamp.c\n@@ -1 +1 @@\n-off\n+on\n"
    ));
    assert_eq!(record.title.as_deref(), Some("Light the lamp"));
    assert_eq!((record.author.label(), record.date), (None, None));
}

#[test]
fn a_log_may_end_with_a_commit_that_has_no_message() {
    let record = only_record(LOG_ENTRY);
    assert!(record.date.is_some());
    assert_eq!(record.warnings, []);
}
