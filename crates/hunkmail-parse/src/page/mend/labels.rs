//! Puts back the space between a label and its value, as in `Modified:trunk/lamp.c`.

use super::layout::FIELDS;

/// The labels that stand outside a notice's block of fields.
const OTHER_LABELS: &[&str] = &[
    "Added:",
    "Copied:",
    "Deleted:",
    "From:",
    "Index:",
    "LOG:",
    "Modified:",
    "Project:",
    "RCS file:",
    "Removed:",
    "Subject:",
    "URL:",
    "branch:",
    "commit:",
    "revno:",
];

/// `None` unless every label is glued. One among others is somebody's own spelling.
pub fn restore(text: &str) -> Option<String> {
    let mut is_glued = false;
    for line in text.lines() {
        match after_label(line) {
            Some(value) if value.starts_with([' ', '\t']) => return None,
            Some(_) => is_glued = true,
            None => {}
        }
    }
    if !is_glued {
        return None;
    }
    let mut restored = String::with_capacity(text.len());
    for line in text.lines() {
        match after_label(line) {
            Some(value) => restored += &format!("{} {value}", &line[..line.len() - value.len()]),
            None => restored.push_str(line),
        }
        restored.push('\n');
    }
    Some(restored)
}

/// What follows a label on its line, if anything does.
fn after_label(line: &str) -> Option<&str> {
    let mut labels = FIELDS.iter().chain(OTHER_LABELS);
    let value = labels.find_map(|label| line.strip_prefix(label))?;
    (!value.trim().is_empty()).then_some(value)
}
