//! Addresses that an archive hid. It takes any word with an `@` for one, in code too, and a
//! changed line's marker goes with it:
//!
//! ```text
//! +@cindex bell      →      address@hidden bell
//! ```

use super::bounds;
use crate::diff::hunk::Marker;
use crate::diff::hunk_header::HunkHeader;
use crate::record::{Record, Warning};
use crate::text;

/// What stands for a whole address at GNU, at mail-archive and behind Cloudflare.
const WHOLE: &[&str] = &[
    "address@hidden",
    "[EMAIL PROTECTED]",
    "[email protected]",
    "[email\u{a0}protected]",
];

/// What stands for part of one at mail-archive, Openwall and MHonArc's sites.
const PARTS: &[&str] = &["...@", "@...", "@xxx"];

pub fn is_in(text: &str) -> bool {
    WHOLE.iter().chain(PARTS).any(|mask| text.contains(mask))
}

/// Gives back the marker of each line that opens with a hidden address. `None` if there is none.
pub fn restore_markers(text: &str) -> Option<String> {
    let lines: Vec<&str> = text.lines().collect();
    let mut signs = vec![""; lines.len()];
    for (at, line) in lines.iter().enumerate() {
        if let Some(header) = HunkHeader::parse(line) {
            choose_signs(&header, &lines[at + 1..], &mut signs[at + 1..]);
        }
    }
    if signs.iter().all(|sign| sign.is_empty()) {
        return None;
    }
    let mut restored = String::with_capacity(text.len());
    for (sign, line) in signs.iter().zip(lines) {
        restored += &format!("{sign}{line}\n");
    }
    Some(restored)
}

/// A line of context keeps its space, so a hidden marker is a plus or a minus. The header says how
/// many lines are removed, and within one change the removed lines come first.
fn choose_signs(header: &HunkHeader, below: &[&str], signs: &mut [&'static str]) {
    let mut old_due = i64::from(header.old.lines);
    let mut new_due = i64::from(header.new.lines);
    let mut hidden = Vec::new();
    let mut length = 0;
    for line in below {
        if old_due + new_due <= hidden.len() as i64 {
            break;
        }
        match Marker::of(line) {
            Some(Marker::Context) => (old_due, new_due) = (old_due - 1, new_due - 1),
            Some(Marker::Removed) => old_due -= 1,
            Some(Marker::Added) => new_due -= 1,
            Some(Marker::NoNewline) => {}
            None if text::starts_with_any(line, WHOLE) => hidden.push(length),
            // Context, on a page that has lost its indents too.
            None if !bounds::opens_diff(line) && !line.starts_with('@') => {
                (old_due, new_due) = (old_due - 1, new_due - 1);
            }
            None => break,
        }
        length += 1;
    }
    // Lost context leaves both sides equally short.
    let mut removals = (hidden.len() as i64 + old_due - new_due) / 2;
    for &at in hidden.iter().rev() {
        if at + 1 < length && (below[at + 1].starts_with('-') || signs[at + 1] == "-") {
            signs[at] = "-";
            removals -= 1;
        }
    }
    for at in hidden {
        if !signs[at].is_empty() {
            continue;
        }
        let follows_added = at > 0 && (below[at - 1].starts_with('+') || signs[at - 1] == "+");
        if removals > 0 && !follows_added {
            signs[at] = "-";
            removals -= 1;
        } else {
            signs[at] = "+";
        }
    }
}

/// MHonArc adds a semicolon to the quote or bracket behind a link: `<a href="https://example.org";>`.
fn has_broken_link(text: &str) -> bool {
    let mut links = text.split_whitespace().filter(|word| word.contains("://"));
    links.any(|link| ["\";>", "\";;", ">;"].iter().any(|end| link.contains(end)))
}

pub fn flag(record: &mut Record) {
    let mut is_flagged = false;
    for file in &mut record.files {
        if file
            .hunks
            .iter()
            .any(|hunk| is_in(&hunk.text) || has_broken_link(&hunk.text))
        {
            file.reconstructed = true;
            is_flagged = true;
        }
    }
    if is_flagged {
        record.warn(Warning::HiddenAddress);
    }
}

#[cfg(test)]
mod tests {
    use super::restore_markers;

    #[test]
    fn the_counts_and_the_neighbours_tell_the_marker() {
        for hunk in [
            "@@ -1 +1,3 @@\n a\n+HIDDEN b\n+c\n",
            "@@ -1,2 +1 @@\n-HIDDEN b\n c\n",
            "@@ -1,2 +1,2 @@\n-HIDDEN a\n+HIDDEN b\n c\n",
            "@@ -1,3 +1,3 @@\n+a\n+HIDDEN b\n c\n-HIDDEN d\n-e\n",
            // An empty line of context is lost too.
            "@@ -1,2 +1,3 @@\n a\n+HIDDEN b\n",
        ] {
            let shown = hunk
                .replace("+HIDDEN", "HIDDEN")
                .replace("-HIDDEN", "HIDDEN");
            let [shown, hunk] = [&shown, hunk].map(|text| text.replace("HIDDEN", "address@hidden"));
            assert_eq!(restore_markers(&shown), Some(hunk));
        }
    }

    #[test]
    fn an_address_below_a_whole_hunk_is_left_alone() {
        assert_eq!(
            restore_markers("@@ -1 +1 @@\n-a\n+b\naddress@hidden\n"),
            None
        );
    }
}
