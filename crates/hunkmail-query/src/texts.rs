//! Which strings of a record each text field stands for. The index reads the same strings.

use std::borrow::Cow;

use hunkmail_parse::{File, Person, Record};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// A text of a record that a pattern can be looked for in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "each is the field of the same name")]
pub enum Text {
    Added,
    Removed,
    Changed,
    Context,
    Function,
    Path,
    Author,
    Committer,
    Title,
    Message,
    Trailer,
    Subject,
    Body,
    Unquoted,
    Quoted,
    From,
    To,
    Cc,
    Recipient,
    Address,
    MessageId,
    List,
    Project,
}

/// Receives one line after another, and ends the walk by returning true.
type Visitor<'v> = dyn FnMut(&str) -> bool + 'v;

impl Text {
    pub(crate) fn is_in_hunks(self) -> bool {
        matches!(
            self,
            Text::Added | Text::Removed | Text::Changed | Text::Context | Text::Function
        )
    }

    /// Code and paths have smart case. Names and prose always ignore case.
    pub(crate) fn has_smart_case(self) -> bool {
        self.is_in_hunks() || self == Text::Path
    }

    pub(crate) fn is_person(self) -> bool {
        matches!(
            self,
            Text::Author
                | Text::Committer
                | Text::From
                | Text::To
                | Text::Cc
                | Text::Recipient
                | Text::Address
        )
    }

    /// The markers of the hunk lines that belong to this text.
    pub(crate) fn markers(self) -> &'static [char] {
        match self {
            Text::Added => &['+'],
            Text::Removed => &['-'],
            Text::Changed => &['+', '-'],
            Text::Context => &[' '],
            Text::Body | Text::Unquoted => &['+', '-', ' '],
            _ => &[],
        }
    }

    /// Whether `visit` returns true for any line of this text.
    pub fn any_line(self, record: &Record, visit: &mut Visitor) -> bool {
        let mut optional = |text: &Option<String>| text.as_deref().is_some_and(&mut *visit);
        let mut prose = record.message.lines().chain(record.notes.lines());
        let in_record = match self {
            Text::Author => any_spelling(&record.author, visit),
            Text::Committer => any_spelling(&record.committer, visit),
            Text::From => any_spelling(&record.sender, visit),
            Text::To => with_and_without_accents(&record.to, visit),
            Text::Cc => with_and_without_accents(&record.cc, visit),
            Text::Recipient => Text::To.any_line(record, visit) || Text::Cc.any_line(record, visit),
            Text::Address => {
                Text::From.any_line(record, visit) || Text::Recipient.any_line(record, visit)
            }
            Text::Title => optional(&record.title),
            Text::Subject => optional(&record.subject),
            Text::MessageId => optional(&record.message_id),
            Text::Project => optional(&record.project),
            Text::List => record.lists().into_iter().any(&mut *visit),
            Text::Message => record.message.lines().any(&mut *visit),
            Text::Trailer => record.trailers().any(&mut *visit),
            Text::Body => prose.any(&mut *visit),
            Text::Quoted | Text::Unquoted => {
                prose.any(|line| line.starts_with('>') == (self == Text::Quoted) && visit(line))
            }
            Text::Added
            | Text::Removed
            | Text::Changed
            | Text::Context
            | Text::Function
            | Text::Path => false,
        };
        in_record
            || record
                .files
                .iter()
                .any(|file| self.any_line_in_file(file, visit))
    }

    pub(crate) fn any_line_in_file(self, file: &File, visit: &mut Visitor) -> bool {
        match (self, self.markers()) {
            (Text::Path, _) => visit(&file.path) || file.old_path.as_deref().is_some_and(visit),
            (Text::Function, _) => file
                .hunks
                .iter()
                .any(|hunk| !hunk.heading.is_empty() && visit(&hunk.heading)),
            (_, []) => false,
            (_, markers) => file
                .hunks
                .iter()
                .flat_map(|hunk| hunk.lines())
                .any(|line| markers.contains(&line.marker) && visit(line.text)),
        }
    }
}

fn any_spelling(person: &Person, visit: &mut Visitor) -> bool {
    let whole = person
        .name
        .as_ref()
        .zip(person.email.as_ref())
        .map(|(name, email)| format!("{name} <{email}>"));
    [&person.name, &person.email, &person.login, &whole]
        .into_iter()
        .flatten()
        .any(|text| with_and_without_accents(text, visit))
}

fn with_and_without_accents(text: &str, visit: &mut Visitor) -> bool {
    !text.is_empty()
        && (visit(text) || matches!(without_accents(text), Cow::Owned(plain) if visit(&plain)))
}

/// The text as someone would type it on a keyboard without accents.
pub fn without_accents(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        return text.into();
    }
    // Unicode does not take these letters apart.
    let unstroked = |c| {
        "øØłŁđĐıħ"
            .chars()
            .position(|known| known == c)
            .map_or(c, |at| char::from(b"oOlLdDih"[at]))
    };
    text.nfd()
        .filter(|c| !is_combining_mark(*c))
        .map(unstroked)
        .nfc()
        .collect::<String>()
        .into()
}
