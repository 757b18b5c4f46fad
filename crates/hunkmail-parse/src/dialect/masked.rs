//! Flags the diffs in which pipermail may have written its [mask](crate::mask) for `@`.

use crate::allowance;
use crate::mask::masked_at_signs;
use crate::record::{File, Record, Warning};

/// Flags the record of a masked mail, and each file in which the mask may stand.
pub fn flag(record: &mut Record, mask: &str) {
    let mut is_masked = false;
    for file in &mut record.files {
        if may_hold(file, mask) {
            file.at_mask = Some(allowance::copy(mask));
            is_masked = true;
        }
    }
    if is_masked {
        record.warn(Warning::MaskedAt);
    }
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
