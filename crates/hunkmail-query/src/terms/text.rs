//! Which strings of a record each text field stands for. The index reads the same strings.

use hunkmail_facts::without_accents;
use hunkmail_parse::{File, Hunk, Person, Record};
use unicode_normalization::UnicodeNormalization;

use crate::terms::masked::MailedLine;

/// A text of a record that a pattern can be looked for in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "each is the field of the same name")]
pub enum TextField {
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
    Attachment,
    List,
    Project,
    Branch,
}

/// Receives one line after another, and ends the walk by returning true.
type Visitor<'v> = dyn FnMut(&str) -> bool + 'v;

impl TextField {
    pub(crate) fn is_in_hunks(self) -> bool {
        matches!(
            self,
            TextField::Added
                | TextField::Removed
                | TextField::Changed
                | TextField::Context
                | TextField::Function
        )
    }

    /// Code and paths have smart case. Names and prose always ignore case.
    pub(crate) fn has_smart_case(self) -> bool {
        self.is_in_hunks() || self == TextField::Path
    }

    pub(crate) fn is_person(self) -> bool {
        matches!(
            self,
            TextField::Author
                | TextField::Committer
                | TextField::From
                | TextField::To
                | TextField::Cc
                | TextField::Recipient
                | TextField::Address
        )
    }

    pub(crate) fn has_headings(self) -> bool {
        matches!(
            self,
            TextField::Function | TextField::Body | TextField::Unquoted
        )
    }

    /// The markers of the hunk lines that belong to this text.
    pub(crate) fn markers(self) -> &'static [char] {
        match self {
            TextField::Added => &['+'],
            TextField::Removed => &['-'],
            TextField::Changed => &['+', '-'],
            TextField::Context => &[' '],
            TextField::Body | TextField::Unquoted => &['+', '-', ' '],
            _ => &[],
        }
    }

    /// Whether a line of the message or the notes belongs to this text.
    pub(crate) fn has_prose_line(self, line: &str) -> bool {
        match self {
            TextField::Message | TextField::Body => true,
            TextField::Quoted => line.starts_with('>'),
            TextField::Unquoted => !line.starts_with('>'),
            TextField::Trailer => hunkmail_parse::is_trailer(line),
            _ => false,
        }
    }

    /// Whether `visit` returns true for any line of this text. A line in which an archive masked
    /// `@` is visited in both its spellings.
    pub fn any_line(self, record: &Record, visit: &mut Visitor) -> bool {
        match self {
            TextField::Author => any_name_of(&record.author, visit),
            TextField::Committer => any_name_of(&record.committer, visit),
            TextField::From => any_name_of(&record.sender, visit),
            TextField::To => any_spelling(&record.to, visit),
            TextField::Cc => any_spelling(&record.cc, visit),
            TextField::Recipient => {
                TextField::To.any_line(record, visit) || TextField::Cc.any_line(record, visit)
            }
            TextField::Address => {
                TextField::From.any_line(record, visit)
                    || TextField::Recipient.any_line(record, visit)
            }
            TextField::Title => record.title.as_deref().is_some_and(visit),
            TextField::Subject => record.subject.as_deref().is_some_and(visit),
            TextField::MessageId => record.message_id.as_deref().is_some_and(visit),
            TextField::Attachment => record.attachments.iter().any(|name| visit(name)),
            TextField::Project => record.project.as_deref().is_some_and(visit),
            TextField::Branch => record.branch.as_deref().is_some_and(visit),
            TextField::List => record.lists().into_iter().any(visit),
            TextField::Message => message_lines(record).any(|line| line.any_spelling(&mut *visit)),
            TextField::Trailer => {
                let mask = record.mask();
                record
                    .trailers()
                    .any(|line| MailedLine::new(line, mask).any_spelling(&mut *visit))
            }
            TextField::Quoted => self.any_line_in_prose(record, visit),
            TextField::Body | TextField::Unquoted => {
                self.any_line_in_prose(record, visit)
                    || [self, TextField::Function, TextField::Path]
                        .iter()
                        .any(|text| text.any_line_in_files(record, visit))
            }
            TextField::Added
            | TextField::Removed
            | TextField::Changed
            | TextField::Context
            | TextField::Function
            | TextField::Path => self.any_line_in_files(record, visit),
        }
    }

    fn any_line_in_prose(self, record: &Record, visit: &mut Visitor) -> bool {
        prose_lines(record)
            .any(|line| self.has_prose_line(line.text) && line.any_spelling(&mut *visit))
    }

    fn any_line_in_files(self, record: &Record, visit: &mut Visitor) -> bool {
        record
            .files
            .iter()
            .any(|file| self.any_line_in_file(file, visit))
    }

    pub(crate) fn any_line_in_file(self, file: &File, visit: &mut Visitor) -> bool {
        let mut hunks = file.hunks.iter();
        match self {
            TextField::Path => visit(&file.path) || file.old_path.as_deref().is_some_and(visit),
            TextField::Function => hunks.any(|hunk| {
                let heading = MailedLine::new(&hunk.heading, file.at_mask.as_deref());
                !heading.text.is_empty() && heading.any_spelling(&mut *visit)
            }),
            _ => hunks.any(|hunk| self.any_line_in_hunk(file, hunk, visit)),
        }
    }

    fn any_line_in_hunk(self, file: &File, hunk: &Hunk, visit: &mut Visitor) -> bool {
        let markers = self.markers();
        hunk.lines().any(|line| {
            markers.contains(&line.marker)
                && MailedLine::in_hunk(file, line).any_spelling(&mut *visit)
        })
    }
}

/// The lines of the message, then those of the notes.
pub(crate) fn prose_lines(record: &Record) -> impl Iterator<Item = MailedLine<'_>> {
    let notes = record.notes.lines().map(|line| MailedLine::new(line, None));
    message_lines(record).chain(notes)
}

fn message_lines(record: &Record) -> impl Iterator<Item = MailedLine<'_>> {
    let mask = record.mask();
    record
        .message
        .lines()
        .map(move |line| MailedLine::new(line, mask))
}

/// The name, the address, the login, and `Name <address>` as it is pasted from a log.
pub(crate) fn any_name_of(person: &Person, visit: &mut Visitor) -> bool {
    for name in [&person.name, &person.email, &person.login]
        .into_iter()
        .flatten()
    {
        if any_spelling(name, visit) {
            return true;
        }
    }
    let (Some(name), Some(email)) = (&person.name, &person.email) else {
        return false;
    };
    any_spelling(&format!("{name} <{email}>"), visit)
}

/// The text as it is written, and without its accents.
fn any_spelling(text: &str, visit: &mut Visitor) -> bool {
    if text.is_empty() {
        return false;
    }
    visit(text) || (!text.is_ascii() && visit(&without_accents(text)))
}

/// The text as typed, and with its accents composed and decomposed. macOS writes `ü` as `u` and a
/// mark, and most keyboards as one letter.
pub(crate) fn normal_forms(text: &str) -> Vec<String> {
    let mut forms = vec![text.to_string()];
    for form in [text.nfc().collect(), text.nfd().collect()] {
        if !forms.contains(&form) {
            forms.push(form);
        }
    }
    forms
}
