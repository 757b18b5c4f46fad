//! The tantivy schema. Terms are made in `terms`, on many threads; here they are only cut apart.

use tantivy::schema::{Field, IndexRecordOption, Schema, TextFieldIndexing, TextOptions};
use tantivy::tokenizer::{Token, TokenStream, Tokenizer};
use tantivy::{Directory, Index, IndexSettings};

/// Tagged exact values.
pub const KEYS: Field = Field::from_field_id(0);
/// Words, kept apart so that they can be weighed apart.
pub const TITLE_WORDS: Field = Field::from_field_id(1);
pub const MESSAGE_WORDS: Field = Field::from_field_id(2);
pub const CODE_WORDS: Field = Field::from_field_id(3);

/// A tantivy index without segments of its own, through which single ones are written and opened.
pub fn index_in(folder: impl Directory) -> tantivy::Result<Index> {
    let index = Index::create(folder, schema(), settings())?;
    index
        .tokenizers()
        .register("default", OnePerLine::default());
    Ok(index)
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
    builder.build()
}

#[derive(Clone, Default)]
struct OnePerLine(Token);

struct TermLines<'a> {
    rest: &'a str,
    token: &'a mut Token,
}

impl Tokenizer for OnePerLine {
    type TokenStream<'a> = TermLines<'a>;

    fn token_stream<'a>(&'a mut self, text: &'a str) -> TermLines<'a> {
        self.0.position = 0;
        TermLines {
            rest: text,
            token: &mut self.0,
        }
    }
}

impl TokenStream for TermLines<'_> {
    #[inline]
    fn advance(&mut self) -> bool {
        let Some(end) = self.rest.bytes().position(|byte| byte == b'\n') else {
            return false;
        };
        self.token.text.clear();
        self.token.text.push_str(&self.rest[..end]);
        self.rest = &self.rest[end + 1..];
        true
    }

    fn token(&self) -> &Token {
        self.token
    }

    fn token_mut(&mut self) -> &mut Token {
        self.token
    }
}
