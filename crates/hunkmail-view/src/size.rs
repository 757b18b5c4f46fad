//! How many lines a change adds and removes. A notice may name files and leave their diffs out,
//! and then a count of 0 would be a claim that nothing changed.

use hunkmail_parse::File;

/// The changed lines that the mail shows.
#[derive(Clone, Copy, Default)]
pub struct ChangeSize {
    /// Lines added.
    pub added: u64,
    /// Lines removed.
    pub removed: u64,
    /// Some diff is cut short or left out, so there may be more.
    pub is_partial: bool,
}

impl ChangeSize {
    /// Of these files together.
    pub fn of<'a>(files: impl IntoIterator<Item = &'a File>) -> ChangeSize {
        let mut size = ChangeSize::default();
        for file in files {
            size.added += file.added;
            size.removed += file.removed;
            size.is_partial |= file.incomplete && !file.binary;
        }
        size
    }

    /// Whether the mail shows none of the lines.
    pub fn is_unknown(self) -> bool {
        self.is_partial && self.added + self.removed == 0
    }

    /// One of its counts: `5`, `≥5` if there may be more, or `?`.
    pub fn figure(self, lines: u64) -> String {
        match (self.is_partial, lines) {
            (false, _) => lines.to_string(),
            (true, 0) => "?".into(),
            (true, _) => format!("≥{lines}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use hunkmail_parse::Record;

    use super::*;
    use crate::label;

    #[test]
    fn lines_that_the_mail_lacks_do_not_count_as_none() {
        for (added, incomplete, binary, figure, totals) in [
            (0, false, false, "0", "0 insertions(+), 0 deletions(-)"),
            (0, true, true, "0", "0 insertions(+), 0 deletions(-)"),
            (0, true, false, "?", "by an unknown number of lines"),
            (
                2,
                true,
                false,
                "≥2",
                "at least 2 insertions(+), 0 deletions(-)",
            ),
        ] {
            let (mut record, mut file) = (Record::default(), File::default());
            (file.added, file.incomplete, file.binary) = (added, incomplete, binary);
            record.files.push(file);
            assert_eq!(ChangeSize::of(&record.files).figure(added), figure);
            assert_eq!(label::totals(&record), format!("1 file changed, {totals}"));
        }
    }
}
