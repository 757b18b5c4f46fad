//! The diff splitter, below the headers of each style, and what the index derives from a diff.
#![no_main]

use hunkmail_query::{Key, facts};

const OPENINGS: [&str; 4] = [
    "From: a@example.org\nSubject: [PATCH] a\n\n",
    "From: a@example.org\nSubject: r1\n\nAuthor: a\nNew Revision: 1\n\nLog:\na\n\n",
    "From: a@example.org\nSubject: a\n\nUpdate of /cvsroot/a/b\nLog Message:\na\n\n",
    "a\nDiffstat\n1 files changed, 1 insertions, 1 deletions\n",
];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for opening in OPENINGS {
        for record in
            hunkmail_parse::parse_mail(&[opening.as_bytes(), bytes].concat()).unwrap_or_default()
        {
            for file in &record.files {
                assert_eq!(file.added, file.added_lines().count() as u64);
                assert_eq!(file.removed, file.removed_lines().count() as u64);
            }
            for key in [Key::Is, Key::PatchId, Key::Fixes, Key::Reverts] {
                facts::values(&record, key);
            }
        }
    }
});
