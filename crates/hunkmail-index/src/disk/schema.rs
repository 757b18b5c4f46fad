//! The tantivy schema. Terms are made in `terms`, on many threads; here they are only cut apart.

use tantivy::schema::{FAST, Field, IndexRecordOption, Schema, TextFieldIndexing, TextOptions};
use tantivy::tokenizer::{Token, TokenStream, Tokenizer, TokenizerManager};

/// Tagged exact values.
pub const KEYS: Field = Field::from_field_id(0);
/// Words, kept apart so that they can be weighed apart.
pub const TITLE_WORDS: Field = Field::from_field_id(1);
pub const MESSAGE_WORDS: Field = Field::from_field_id(2);
pub const CODE_WORDS: Field = Field::from_field_id(3);

/// The columns: the five measures in their own order, then the sort key and the offset in the pack.
pub const COLUMNS: [&str; 7] = [
    "date",
    "sent",
    "committed",
    "lines",
    "files",
    "order",
    "offset",
];
pub const ORDER: usize = 5;
pub const OFFSET: usize = 6;

pub fn column_field(column: usize) -> Field {
    Field::from_field_id(CODE_WORDS.field_id() + 1 + column as u32)
}

pub fn schema() -> Schema {
    let mut builder = Schema::builder();
    let (basic, counted) = (IndexRecordOption::Basic, IndexRecordOption::WithFreqs);
    for (name, option, is_ranked) in [
        ("keys", basic, false),
        ("title_words", counted, true),
        ("message_words", counted, true),
        ("code_words", basic, true),
    ] {
        let indexing = TextFieldIndexing::default()
            .set_index_option(option)
            .set_fieldnorms(is_ranked);
        builder.add_text_field(name, TextOptions::default().set_indexing_options(indexing));
    }
    for name in COLUMNS {
        builder.add_i64_field(name, FAST);
    }
    builder.build()
}

pub fn tokenizers() -> TokenizerManager {
    let manager = TokenizerManager::new();
    manager.register("default", OnePerLine::default());
    manager
}

#[derive(Clone, Default)]
struct OnePerLine(Token);

struct Lines<'a> {
    rest: &'a str,
    token: &'a mut Token,
}

impl Tokenizer for OnePerLine {
    type TokenStream<'a> = Lines<'a>;

    fn token_stream<'a>(&'a mut self, text: &'a str) -> Lines<'a> {
        self.0.position = 0;
        Lines {
            rest: text,
            token: &mut self.0,
        }
    }
}

impl TokenStream for Lines<'_> {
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
