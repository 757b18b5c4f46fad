//! The fields of tantivy's index.
//!
//! Words answer a search for a word, and rank the hits. Trigrams narrow a search for a substring or
//! a regex in the changed lines, the paths, the author and the other texts. Columns, which tantivy
//! calls fast fields, have the dates, sizes and people of each row.

use std::sync::LazyLock;

use hunkmail_engine::stored::grams::GramField;
use hunkmail_query::Measure;
use tantivy::schema::{
    BytesOptions, FAST, Field, IndexRecordOption, Schema, TextFieldIndexing, TextOptions,
};
use tantivy::{Directory, Index, IndexSettings};

/// Tagged exact values.
pub const KEYS: Field = Field::from_field_id(0);
/// Words, kept apart so that they can be weighed apart.
pub const TITLE_WORDS: Field = Field::from_field_id(1);
pub const MESSAGE_WORDS: Field = Field::from_field_id(2);
/// Those of the author, the paths and the changed lines.
pub const CODE_WORDS: Field = Field::from_field_id(3);

pub fn trigram_field(field: GramField) -> Field {
    Field::from_field_id(CODE_WORDS.field_id() + 1 + field as u32)
}

/// A number that each row may have. People, projects and branches are numbers in a dictionary.
#[derive(Clone, Copy)]
pub enum FastField {
    Date,
    Sent,
    Committed,
    ChangedLines,
    AddedLines,
    Files,
    Author,
    Committer,
    Sender,
    Project,
    Branch,
}

impl FastField {
    /// In the order of their numbers.
    pub const ALL: [FastField; 11] = [
        FastField::Date,
        FastField::Sent,
        FastField::Committed,
        FastField::ChangedLines,
        FastField::AddedLines,
        FastField::Files,
        FastField::Author,
        FastField::Committer,
        FastField::Sender,
        FastField::Project,
        FastField::Branch,
    ];

    pub fn of(measure: Measure) -> FastField {
        match measure {
            Measure::Date => FastField::Date,
            Measure::Sent => FastField::Sent,
            Measure::Committed => FastField::Committed,
            Measure::Lines => FastField::ChangedLines,
            Measure::Files => FastField::Files,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            FastField::Date => "date",
            FastField::Sent => "sent",
            FastField::Committed => "committed",
            FastField::ChangedLines => "changed_lines",
            FastField::AddedLines => "added_lines",
            FastField::Files => "files",
            FastField::Author => "author",
            FastField::Committer => "committer",
            FastField::Sender => "sender",
            FastField::Project => "project",
            FastField::Branch => "branch",
        }
    }
}

/// A tantivy index without segments of its own, through which single ones are written and opened.
pub fn index_in(folder: impl Directory) -> tantivy::Result<Index> {
    static SCHEMA: LazyLock<Schema> = LazyLock::new(schema);
    Index::create(folder, SCHEMA.clone(), settings())
}

pub fn settings() -> IndexSettings {
    IndexSettings {
        docstore_compress_dedicated_thread: false,
        ..IndexSettings::default()
    }
}

fn schema() -> Schema {
    let unranked = TextFieldIndexing::default().set_fieldnorms(false);
    let ranked = TextFieldIndexing::default().set_fieldnorms(true);
    let counted = ranked
        .clone()
        .set_index_option(IndexRecordOption::WithFreqs);
    let mut builder = Schema::builder();
    for (name, indexing) in [
        ("keys", unranked),
        ("title_words", counted.clone()),
        ("message_words", counted),
        ("code_words", ranked),
    ] {
        builder.add_text_field(name, TextOptions::default().set_indexing_options(indexing));
    }
    for field in GramField::ALL {
        let name = format!("{field:?}_trigrams").to_lowercase();
        builder.add_bytes_field(&name, BytesOptions::default().set_indexed());
    }
    for field in FastField::ALL {
        builder.add_i64_field(field.name(), FAST);
    }
    builder.build()
}
