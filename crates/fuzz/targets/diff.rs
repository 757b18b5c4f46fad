//! The diff splitter, below the headers of each style, and what the index derives from a diff.
#![no_main]

use hunkmail_query::Key;

const PATCH: &str = "From: a@example.org\nSubject: [PATCH] a\n\n";
const SUBVERSION: &str =
    "From: a@example.org\nSubject: r1\n\nAuthor: a\nNew Revision: 1\n\nLog:\na\n\n";
const CVS: &str = "From: a@example.org\nSubject: a\n\nUpdate of /cvsroot/a/b\nLog Message:\na\n\n";
const CGIT: &str = "a\nDiffstat\n1 files changed, 1 insertions, 1 deletions\n";

libfuzzer_sys::fuzz_target!(|diff: &[u8]| {
    for opening in [PATCH, SUBVERSION, CVS, CGIT] {
        parse_and_derive(&[opening.as_bytes(), diff].concat());
    }
});

fn parse_and_derive(mail: &[u8]) {
    let Ok(records) = hunkmail_parse::parse_mail(mail) else {
        return;
    };
    for record in records {
        for file in &record.files {
            assert_eq!(file.added, file.added_lines().count() as u64);
            assert_eq!(file.removed, file.removed_lines().count() as u64);
        }
        // Any values will do, but no panic.
        for key in [Key::Is, Key::PatchId, Key::Fixes, Key::Reverts] {
            hunkmail_query::keys::values(&record, key);
        }
    }
}
