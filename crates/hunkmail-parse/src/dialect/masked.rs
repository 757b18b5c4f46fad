//! Flags the diffs in which pipermail may have written its [mask](crate::mask) for `@`.

use crate::allowance;
use crate::mask::masked_at_signs;
use crate::record::{File, Record, Status, Warning};

/// Flags the record if the mask may stand in its diff, and each file that the archive may have changed.
pub fn flag(record: &mut Record, mask: &str) {
    let mut is_masked = false;
    let last_shown = record.files.iter().rposition(|file| !file.hunks.is_empty());
    for (position, file) in record.files.iter_mut().enumerate() {
        let may_hold_mask = may_hold(file, mask);
        is_masked |= may_hold_mask;
        // A CVS hook shows a new file as it is, so its last empty lines run into the archive's.
        let ends_mail =
            record.dialect == "cvs" && file.status == Status::Added && Some(position) == last_shown;
        if may_hold_mask || may_be_recoded(file) || ends_mail {
            file.at_mask = Some(allowance::copy(mask));
        }
    }
    if is_masked {
        record.warn(Warning::MaskedAt);
    }
}

/// pipermail writes all text in the list's charset, with `?` for what that lacks: `fyrt?rn`.
fn may_be_recoded(file: &File) -> bool {
    let mut texts = file.hunks.iter().map(|hunk| &hunk.text);
    texts.any(|text| text.contains('?') || !text.is_ascii())
}

fn may_hold(file: &File, mask: &str) -> bool {
    file.hunks
        .iter()
        .flat_map(|hunk| hunk.text.lines().chain([hunk.heading.as_str()]))
        // `\ No newline at end of file` is diff's own.
        .filter(|line| !line.starts_with('\\'))
        .any(|text| masked_at_signs(text, mask).next().is_some())
}

#[cfg(test)]
mod tests {
    use crate::parse_mail;
    use crate::record::Warning;

    #[test]
    fn only_a_masked_mail_with_the_mask_in_its_diff_is_flagged() {
        for (sender, line, want) in [
            ("ada at example.org (Ada)", "+uart at 1000", Some(" at ")),
            ("ada op example.org (Ada)", "+ op Override", Some(" op ")),
            ("ada op example.org (Ada)", "+uart at 1000", None),
            ("ada@example.org (Ada)", "+uart at 1000", None),
            (
                "ada at example.org (Ada)",
                "+a\n\\ No newline at end of file",
                None,
            ),
        ] {
            let mail = format!(
                "From: {sender}\nSubject: a\n\nb at c\n--- a/a\n+++ b/a\n@@ -0,0 +1 @@\n{line}\n"
            );
            let record = parse_mail(mail.as_bytes()).unwrap().remove(0);
            assert_eq!(record.files[0].hunks[0].text, format!("{line}\n"));
            assert_eq!(record.files[0].at_mask.as_deref(), want, "{line}");
            assert_eq!(record.warnings.contains(&Warning::MaskedAt), want.is_some());
        }
    }

    #[test]
    fn a_question_mark_flags_its_file_without_a_warning() {
        let mail =
            "From: ada at example.org\nSubject: a\n\n--- a/a\n+++ b/a\n@@ -0,0 +1 @@\n+t?rn\n";
        let record = parse_mail(mail.as_bytes()).unwrap().remove(0);
        assert_eq!(record.files[0].at_mask.as_deref(), Some(" at "));
        assert_eq!(record.warnings, []);
    }

    #[test]
    fn a_saved_page_is_flagged_as_its_mail_is() {
        const DATE: &str = "Mon Jun  3 09:00:00 CEST 2024";
        const DIFF: &str = "--- a/a\n+++ b/a\n@@ -0,0 +1 @@\n+uart at 1000\n";
        let copied = format!("Add the port\nAda Lind ada at example.org\n{DATE}\n\n{DIFF}");
        let html = format!(
            "<HTML><BODY><H1>Add the port</H1><B>Ada Lind</B> \
             <A HREF=\"mailto:lamp%40example.org\">ada at example.org\n</A><I>{DATE}</I>\
             <!--beginarticle--><PRE>{DIFF}</PRE><!--endarticle--></BODY></HTML>"
        );
        for page in [copied, html] {
            let record = parse_mail(page.as_bytes()).unwrap().remove(0);
            assert_eq!(record.files[0].at_mask.as_deref(), Some(" at "), "{page}");
        }
    }
}
