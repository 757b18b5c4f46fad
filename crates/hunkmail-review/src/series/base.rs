//! What a series says about the commit that it applies to. The repositories do the searching.

use std::collections::HashSet;

use hunkmail_facts::times::sent_at;
use hunkmail_parse::{Record, Status};
use hunkmail_sources::{BaseClues, BaseSource, FileBefore, SeriesBase};

/// The patches are whole, and in order.
pub fn base_clues(cover_letter: Option<&Record>, patches: &[&Record]) -> BaseClues {
    let mut mails = cover_letter.into_iter().chain(patches.iter().copied());
    let mut clues = BaseClues {
        stated: mails.find_map(stated_base),
        sent: patches.first().map_or(0, |first| sent_at(first)),
        ..BaseClues::default()
    };
    let mut touched = HashSet::new();
    for patch in patches {
        clues.diffs.push(patch.to_diff());
        for file in &patch.files {
            let old_path = file.old_path.as_ref().unwrap_or(&file.path);
            if touched.insert(old_path) {
                clues.files.push(FileBefore {
                    path: old_path.clone(),
                    is_new: file.status == Status::Added,
                    blob: file
                        .old_blob
                        .clone()
                        .filter(|_| file.status != Status::Added),
                });
            }
            // The target of a rename or a copy.
            if touched.insert(&file.path) {
                clues.files.push(FileBefore {
                    path: file.path.clone(),
                    is_new: true,
                    blob: None,
                });
            }
        }
    }
    clues
}

/// What follows the first patch of an export. A base that is only a guess gives nothing.
pub fn base_commit_line(base: Option<SeriesBase>) -> String {
    match base {
        Some(base) if base.applies == Some(true) || base.source == BaseSource::Stated => {
            format!("base-commit: {}\n\n", base.commit)
        }
        _ => String::new(),
    }
}

/// `git format-patch --base` and b4 write it below the cover letter's diffstat, or else below the
/// first patch's diff. In a patch's own message it would only be cited.
fn stated_base(mail: &Record) -> Option<String> {
    let prose = if mail.files.is_empty() {
        &mail.message
    } else {
        ""
    };
    for line in prose.lines().chain(mail.notes.lines()).rev() {
        if let Some(hash) = line.strip_prefix("base-commit:").map(str::trim)
            && (7..=64).contains(&hash.len())
            && hash.bytes().all(|digit| digit.is_ascii_hexdigit())
        {
            return Some(hash.to_ascii_lowercase());
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use hunkmail_parse::parse_mail;

    use super::*;

    fn patch(body: &str) -> Record {
        let mail = format!("From: ada@example.org\nSubject: [PATCH] a\n\n{body}");
        parse_mail(mail.as_bytes()).unwrap().remove(0)
    }

    const DIFF: &str =
        "diff --git a/a b/a\nindex 1111111..2222222\n--- a/a\n+++ b/a\n@@ -1 +1 @@\n-a\n+b\n";

    #[test]
    fn a_base_is_stated_outside_the_message() {
        for (body, expected) in [
            (
                "---\nDIFF\nbase-commit: 1F3A5C7E\n-- \n2.45\n",
                Some("1f3a5c7e"),
            ),
            (
                "---\nDIFF\n---\nbase-commit: 1f3a5c7e\nchange-id: a\n",
                Some("1f3a5c7e"),
            ),
            (
                "A cover letter.\n\nbase-commit: 1f3a5c7e\n-- \n2.45\n",
                Some("1f3a5c7e"),
            ),
            ("base-commit: 1f3a5c7e\n---\nDIFF", None),
            ("---\nDIFF\n> base-commit: 1f3a5c7e\n", None),
            ("---\nDIFF\nbase-commit: --output=a\n", None),
        ] {
            let stated = stated_base(&patch(&body.replace("DIFF", DIFF)));
            assert_eq!(stated.as_deref(), expected, "{body}");
        }
    }

    #[test]
    fn only_the_first_patch_of_a_file_tells_its_state() {
        let rename = "diff --git a/a b/b\nsimilarity index 100%\nrename from a\nrename to b\n";
        let patches = [DIFF, rename, &DIFF.replace("/a", "/b")].map(patch);
        let mut files = Vec::new();
        for file in base_clues(None, &patches.each_ref()).files {
            files.push(format!("{} {} {:?}", file.path, file.is_new, file.blob));
        }
        assert_eq!(files, ["a false Some(\"1111111\")", "b true None"]);
    }
}
