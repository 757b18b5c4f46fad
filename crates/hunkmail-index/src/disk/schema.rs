//! The tantivy schema. Terms are made in `terms`, on many threads; here they are only cut apart.

use tantivy::schema::{FAST, Field, IndexRecordOption, Schema, TextFieldIndexing, TextOptions};
use tantivy::tokenizer::{Token, TokenStream, Tokenizer, TokenizerManager};

/// Tagged trigrams of every text, and tagged exact values.
pub const GRAMS: Field = Field::from_field_id(0);
pub const KEYS: Field = Field::from_field_id(1);
/// Words, kept apart so that they can be weighed apart.
pub const TITLE_WORDS: Field = Field::from_field_id(2);
pub const MESSAGE_WORDS: Field = Field::from_field_id(3);
pub const CODE_WORDS: Field = Field::from_field_id(4);

/// The columns: the five measures in their own order, then the sort key and the offset in the pack.
pub const COLUMNS: [&str; 7] = ["date", "sent", "committed", "lines", "files", "order", "offset"];
pub const ORDER: usize = 5;
pub const OFFSET: usize = 6;

pub const GRAM_BYTES: usize = 4;

pub fn column_field(column: usize) -> Field {
    Field::from_field_id(CODE_WORDS.field_id() + 1 + column as u32)
}

pub fn schema() -> Schema {
    let mut builder = Schema::builder();
    let (basic, counted) = (IndexRecordOption::Basic, IndexRecordOption::WithFreqs);
    for (name, tokenizer, option, is_ranked) in [
        ("grams", "grams", basic, false),
        ("keys", "lines", basic, false),
        ("title_words", "lines", counted, true),
        ("message_words", "lines", counted, true),
        ("code_words", "lines", basic, true),
    ] {
        let indexing =
            TextFieldIndexing::default().set_tokenizer(tokenizer).set_index_option(option).set_fieldnorms(is_ranked);
        builder.add_text_field(name, TextOptions::default().set_indexing_options(indexing));
    }
    for name in COLUMNS {
        builder.add_i64_field(name, FAST);
    }
    builder.build()
}

pub fn tokenizers() -> TokenizerManager {
    let manager = TokenizerManager::new();
    manager.register("grams", Cutter::<true>::default());
    // tantivy looks this one up for every column, though it never cuts a number.
    manager.register("default", Cutter::<false>::default());
    manager.register("lines", Cutter::<false>::default());
    manager
}

/// Cuts a text into terms of a fixed width, or else at newlines.
#[derive(Clone, Default)]
struct Cutter<const FIXED: bool>(Token);

struct Cuts<'a, const FIXED: bool> {
    rest: &'a str,
    token: &'a mut Token,
}

impl<const FIXED: bool> Tokenizer for Cutter<FIXED> {
    type TokenStream<'a> = Cuts<'a, FIXED>;

    fn token_stream<'a>(&'a mut self, text: &'a str) -> Cuts<'a, FIXED> {
        self.0.position = 0;
        Cuts { rest: text, token: &mut self.0 }
    }
}

impl<const FIXED: bool> TokenStream for Cuts<'_, FIXED> {
    #[inline]
    fn advance(&mut self) -> bool {
        let length = if FIXED { Some(GRAM_BYTES) } else { self.rest.bytes().position(|byte| byte == b'\n') };
        let Some((term, rest)) = length.and_then(|length| self.rest.split_at_checked(length)) else { return false };
        self.rest = if FIXED { rest } else { &rest[1..] };
        self.token.text.clear();
        self.token.text.push_str(term);
        true
    }

    fn token(&self) -> &Token {
        self.token
    }

    fn token_mut(&mut self) -> &mut Token {
        self.token
    }
}
