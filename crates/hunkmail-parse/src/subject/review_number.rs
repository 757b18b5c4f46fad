//! The number of a review, as its tool writes it into a title.

use crate::record::Record;

impl Record {
    /// The review that the title is about: the `D123` of `Re: D123: Turn more slowly`, or the `#123`
    /// of `Turn more slowly (PR #123)`.
    pub fn review_number_in_title(&self) -> Option<&str> {
        let title = self.title.as_deref()?.trim_start_matches("Re: ");
        let (number, _) = pull_request(title).or(phabricator_revision(title))?;
        Some(number)
    }

    /// The `#123` that GitHub puts into the title of a commit when it merges a pull request.
    pub fn merged_pull_request(&self) -> Option<&str> {
        let title = self.title.as_deref()?;
        match title.strip_prefix("Merge pull request ") {
            Some(rest) => numbered('#', rest.split(' ').next()?),
            None => squashed_pull_request(title),
        }
    }
}

/// The number and the title in `D123: Turn more slowly`.
pub fn phabricator_revision(text: &str) -> Option<(&str, &str)> {
    let (number, title) = text.split_once(':')?;
    Some((numbered('D', number)?, title.trim()))
}

/// The number and the title in `Turn more slowly (PR #123)`.
pub fn pull_request(text: &str) -> Option<(&str, &str)> {
    let (title, number) = text.strip_suffix(')')?.rsplit_once("(PR ")?;
    Some((numbered('#', number)?, title))
}

/// The number in `Turn more slowly (#123)`.
pub fn squashed_pull_request(title: &str) -> Option<&str> {
    numbered('#', title.strip_suffix(')')?.rsplit_once('(')?.1)
}

/// The word, if it is the mark and a number.
pub fn numbered(mark: char, word: &str) -> Option<&str> {
    is_number(word.strip_prefix(mark)?).then_some(word)
}

pub fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

#[cfg(test)]
mod tests {
    use super::Record;

    #[test]
    fn a_title_names_its_review_or_the_one_that_was_merged() {
        for (title, review, merged) in [
            ("Re: D123: Turn", Some("D123"), None),
            ("[llvm] Turn (PR #123)", Some("#123"), None),
            ("Turn (#123)", None, Some("#123")),
            ("Merge pull request #123 from ada/turn", None, Some("#123")),
            ("Dim: turn (#a)", None, None),
        ] {
            let record = Record {
                title: Some(title.into()),
                ..Record::default()
            };
            assert_eq!(record.review_number_in_title(), review, "{title}");
            assert_eq!(record.merged_pull_request(), merged, "{title}");
        }
    }
}
