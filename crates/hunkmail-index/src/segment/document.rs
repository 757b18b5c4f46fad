//! A record's terms in tantivy's fields, and the terms that a plan asks for.

use hunkmail_engine::stored::terms::{Terms, key_term, status_term};
use hunkmail_parse::{Record, Status};
use hunkmail_query::Key;
use hunkmail_query::plan::Extent;
use tantivy::TantivyDocument;
use tantivy::schema::Field;

use super::schema::{CODE_WORDS, KEYS, MESSAGE_WORDS, TITLE_WORDS};

/// A term, or the start of terms, to look up in some fields.
pub struct TermQuery {
    pub fields: &'static [Field],
    pub text: String,
    pub extent: Extent,
}

impl TermQuery {
    pub fn word(word: &str, extent: Extent) -> TermQuery {
        TermQuery {
            fields: &[TITLE_WORDS, MESSAGE_WORDS, CODE_WORDS],
            text: word.into(),
            extent,
        }
    }

    pub fn key(key: Key, value: &str, extent: Extent) -> TermQuery {
        TermQuery {
            fields: &[KEYS],
            text: key_term(key, value),
            extent,
        }
    }

    pub fn status(status: Status) -> TermQuery {
        TermQuery {
            fields: &[KEYS],
            text: status_term(status),
            extent: Extent::Whole,
        }
    }
}

pub fn document(record: &Record) -> TantivyDocument {
    let terms = Terms::of(record);
    let fields = [
        (KEYS, terms.keys),
        (TITLE_WORDS, terms.title),
        (MESSAGE_WORDS, terms.message),
        (CODE_WORDS, terms.code),
    ];
    let bytes: usize = fields.iter().map(|(_, text)| text.len() + 16).sum();
    let mut document = TantivyDocument::with_capacity(bytes);
    for (field, text) in fields {
        document.add_text(field, text);
    }
    document
}
