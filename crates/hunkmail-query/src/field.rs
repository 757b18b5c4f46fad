//! The one table of fields. It feeds the parser, the suggestions, the help and the docs.

use hunkmail_facts::TRAITS;
use hunkmail_parse::Record;

use crate::node::Measure;
use crate::terms::keys::Key;
use crate::terms::standing::State;
use crate::terms::text::TextField;

/// How a field's value is read and tested.
#[derive(Clone, Copy, Debug)]
pub enum Meaning {
    /// A literal or a regex, looked for in each line of this text.
    Text(TextField),
    /// The same in the subject or the body.
    SubjectOrBody,
    /// The List-Id header, which names one list.
    ListId,
    /// A literal or a regex in a path, where it may also be a glob.
    Path,
    /// A folder or a file, by its whole path.
    Folder,
    /// A literal or a regex that occurs more often on this side of a diff than on the other.
    Pickaxe(TextField),
    /// One of the record's values for this key.
    Key(Key),
    /// The whole name under which statistics count the author.
    Person,
    /// A literal or a regex in the name or address of a reviewer.
    Reviewer,
    /// The whole name under which statistics count a reviewer.
    ReviewedBy,
    /// What happened to a file.
    Status,
    /// Any name of a record, which stands for its thread.
    Thread,
    /// A range of dates or numbers that the engines keep in a column.
    Range(Measure),
    /// A range of what this function counts in a whole record.
    Count(fn(&Record) -> usize),
    /// A period in or after which the author's date lies.
    Since,
    /// A period in or before which the author's date lies.
    Until,
}

/// A field of the query language.
#[derive(Debug)]
pub struct FieldInfo {
    /// What stands before the colon.
    pub name: &'static str,
    /// The prefixes of lore.kernel.org that mean the same.
    pub aliases: &'static [&'static str],
    help: &'static str,
    /// How its value is read and tested.
    pub meaning: Meaning,
}

impl FieldInfo {
    /// What it matches.
    pub fn help(&self) -> String {
        match self.meaning {
            Meaning::Key(Key::Is) => format!("{} {}", self.help, traits_and_states().join(", ")),
            _ => self.help.into(),
        }
    }
}

/// All that may follow `is:`.
pub(crate) fn traits_and_states() -> Vec<&'static str> {
    let traits = TRAITS.iter().map(|known| known.name);
    traits.chain(State::ALL.map(State::name)).collect()
}

const fn field(
    name: &'static str,
    aliases: &'static [&'static str],
    meaning: Meaning,
    help: &'static str,
) -> FieldInfo {
    FieldInfo {
        name,
        aliases,
        help,
        meaning,
    }
}

/// Every field, in the order of the help. `docs/queries.md` says how to add one.
#[rustfmt::skip]
pub const FIELDS: &[FieldInfo] = &[
    field("added", &["dfb"], Meaning::Text(TextField::Added), "Text in an added line"),
    field("removed", &["dfa"], Meaning::Text(TextField::Removed), "Text in a removed line"),
    field("changed", &[], Meaning::Text(TextField::Changed), "Text in an added or removed line"),
    field("context", &["dfctx"], Meaning::Text(TextField::Context), "Text in an unchanged line of a hunk"),
    field("function", &["dfhh"], Meaning::Text(TextField::Function), "Text in a hunk's heading"),
    field("introduced", &[], Meaning::Pickaxe(TextField::Added), "A file has the text more often than before"),
    field("dropped", &[], Meaning::Pickaxe(TextField::Removed), "A file has the text less often than before"),
    field("path", &["dfn"], Meaning::Path, "Part of a path, or a glob; also picks the files for line terms"),
    field("dir", &[], Meaning::Folder, "Exactly this folder or file, from the root; picks files as path: does"),
    field("status", &[], Meaning::Status, "A file was added, modified, deleted, renamed or copied"),
    field("author", &[], Meaning::Text(TextField::Author), "The author's name, address or login, also as .mailmap corrects them"),
    field("person", &[], Meaning::Person, "The author, by the exact name that stats gives them"),
    field("reviewer", &[], Meaning::Reviewer, "Who reviewed, acked, tested or nacked the change, in its message or in a reply"),
    field("reviewedby", &[], Meaning::ReviewedBy, "Such a reviewer, by the exact name that stats gives them"),
    field("committer", &[], Meaning::Text(TextField::Committer), "The committer's name or address"),
    field("date", &[], Meaning::Range(Measure::Date), "The author's date: 2021, 2021-03..2021-06, 2.weeks.ago.."),
    field("since", &[], Meaning::Since, "The author's date is this or later"),
    field("until", &[], Meaning::Until, "The author's date is this or earlier"),
    field("committed", &[], Meaning::Range(Measure::Committed), "The commit's date"),
    field("sent", &["d", "dt", "rt"], Meaning::Range(Measure::Sent), "The mail's date"),
    field("title", &[], Meaning::Text(TextField::Title), "Text in the change's first line"),
    field("message", &[], Meaning::Text(TextField::Message), "Text in the log message, or in a plain mail"),
    field("trailer", &[], Meaning::Text(TextField::Trailer), "Text in a trailer, such as Reviewed-by"),
    field("subject", &["s"], Meaning::Text(TextField::Subject), "Text in the mail's subject"),
    field("body", &["b"], Meaning::Text(TextField::Body), "Text in the message, the notes or the diff"),
    field("mailtext", &["bs"], Meaning::SubjectOrBody, "Text in the subject or the body"),
    field("unquoted", &["nq"], Meaning::Text(TextField::Unquoted), "Text in the body, outside quotations"),
    field("quoted", &["q"], Meaning::Text(TextField::Quoted), "Text in a quoted line"),
    field("from", &["f"], Meaning::Text(TextField::From), "The mail's sender"),
    field("to", &["t"], Meaning::Text(TextField::To), "The To header"),
    field("cc", &["c"], Meaning::Text(TextField::Cc), "The Cc header"),
    field("recipient", &["tc"], Meaning::Text(TextField::Recipient), "To or Cc"),
    field("address", &["a", "tcf"], Meaning::Text(TextField::Address), "From, To or Cc"),
    field("mid", &["m"], Meaning::Text(TextField::MessageId), "Part of the Message-ID"),
    field("attachment", &["n"], Meaning::Text(TextField::Attachment), "Part of an attachment's file name"),
    field("thread", &[], Meaning::Thread, "In the thread of this id, revision or Message-ID"),
    field("list", &["l"], Meaning::Text(TextField::List), "Part of the list's name"),
    field("listid", &["lid"], Meaning::ListId, "Exactly the list that has this List-Id or name"),
    field("project", &[], Meaning::Text(TextField::Project), "Part of the project's name"),
    field("branch", &[], Meaning::Text(TextField::Branch), "Part of the name of the branch that the notice names"),
    field("rev", &[], Meaning::Key(Key::Revision), "The start of a hash, or a Subversion number"),
    field("fixes", &[], Meaning::Key(Key::Fixes), "Says that it fixes this revision"),
    field("reverts", &[], Meaning::Key(Key::Reverts), "Says that it reverts this revision"),
    field("blob", &["dfblob"], Meaning::Key(Key::Blob), "A file's blob id, before or after"),
    field("oldblob", &["dfpre"], Meaning::Key(Key::OldBlob), "A file's blob id before the change"),
    field("newblob", &["dfpost"], Meaning::Key(Key::NewBlob), "A file's blob id after the change"),
    field("patchid", &[], Meaning::Key(Key::PatchId), "The start of what git patch-id --stable prints"),
    field("kind", &[], Meaning::Key(Key::Kind), "commit, patch or mail"),
    field("is", &[], Meaning::Key(Key::Is), "A trait or state:"),
    field("dialect", &[], Meaning::Key(Key::Dialect), "The reader that understood the mail, as status names it"),
    field("lines", &[], Meaning::Range(Measure::Lines), "Lines added plus removed: 5, >100, <=3, 10..20"),
    field("files", &[], Meaning::Range(Measure::Files), "The number of files"),
    field("hunks", &[], Meaning::Count(hunks), "The number of hunks"),
];

fn hunks(record: &Record) -> usize {
    record.files.iter().map(|file| file.hunks.len()).sum()
}

/// A field, as a query names it.
#[derive(Clone, Copy)]
pub(crate) struct NamedField {
    pub info: &'static FieldInfo,
    /// The name is a lore.kernel.org prefix, so the value follows lore's habits too.
    pub is_alias: bool,
}

impl NamedField {
    /// A name that gives the same field with the same habits.
    pub fn name(self) -> &'static str {
        if self.is_alias {
            self.info.aliases[0]
        } else {
            self.info.name
        }
    }
}

/// Names may be in any case. Aliases must be in lower case: `C:` and `M:` are common in text.
pub(crate) fn lookup(name: &str) -> Option<NamedField> {
    for info in FIELDS {
        let is_alias = info.aliases.contains(&name);
        if is_alias || info.name.eq_ignore_ascii_case(name) {
            return Some(NamedField { info, is_alias });
        }
    }
    None
}

/// The field that `name` is probably meant to be.
pub(crate) fn suggestion(name: &str) -> Option<&'static str> {
    match name.to_ascii_lowercase().as_str() {
        "file" | "filename" | "filepath" => Some("path"),
        "folder" | "directory" => Some("dir"),
        "revision" => Some("rev"),
        "before" => Some("until"),
        "after" => Some("since"),
        "year" | "when" => Some("date"),
        "deleted" | "delete" | "deletes" | "del" | "removes" => Some("removed"),
        "add" | "adds" | "adding" | "inserted" => Some("added"),
        "change" | "modified" | "diff" => Some("changed"),
        "by" | "who" => Some("author"),
        "sender" => Some("from"),
        "msg" => Some("message"),
        "msgid" | "messageid" | "message-id" => Some("mid"),
        "repo" | "repository" => Some("project"),
        "reviewed-by" | "acked-by" | "tested-by" => Some("reviewer"),
        "signed-off-by" | "reported-by" => Some("trailer"),
        other => nearest_in_spelling(other),
    }
}

fn nearest_in_spelling(name: &str) -> Option<&'static str> {
    const SHORTEST: usize = 3;
    const LONGEST: usize = 20;
    if !(SHORTEST..LONGEST).contains(&name.len()) {
        return None;
    }
    let mut near = Vec::new();
    for field in FIELDS {
        let distance = strsim::osa_distance(name, field.name);
        let is_near = match name.len() {
            // `pth` has lost a letter, while `pid` and `dev` are words of their own.
            SHORTEST => distance == 1 && field.name.len() > SHORTEST,
            ..8 => distance <= 1,
            _ => distance <= 2,
        };
        // `subj` and `auth`, but not `int`.
        let is_shortened = name.len() == SHORTEST + 1 && field.name.starts_with(name);
        if is_near || is_shortened {
            near.push((distance, field.name));
        }
    }
    Some(near.into_iter().min()?.1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_name_or_alias_is_hidden_by_another() {
        for field in FIELDS {
            for name in field.aliases.iter().chain([&field.name]) {
                assert_eq!(lookup(name).unwrap().info.name, field.name);
            }
        }
    }

    #[test]
    fn only_likely_typos_get_a_suggestion() {
        for (name, want) in [
            ("autor", Some("author")),
            ("Titel", Some("title")),
            ("comiter", None),
            ("comitterr", Some("committer")),
            ("file", Some("path")),
            ("pth", Some("path")),
            ("dat", Some("date")),
            ("subj", Some("subject")),
            ("adds", Some("added")),
            ("by", Some("author")),
            ("tox", None),
            ("pid", None),
            ("dev", None),
            ("lamp", None),
        ] {
            assert_eq!(suggestion(name), want, "{name}");
        }
    }
}
