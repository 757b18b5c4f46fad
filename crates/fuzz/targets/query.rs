//! The query parser and the matcher.
#![no_main]

use std::sync::LazyLock;

use hunkmail_parse::Record;
use hunkmail_query::{Query, QueryError};

static RECORD: LazyLock<Record> = LazyLock::new(|| {
    let mail = include_bytes!("../../hunkmail-parse/tests/fixtures/hard/utf8-labelled-ascii.eml");
    hunkmail_parse::parse_mail(mail).unwrap().remove(0)
});

libfuzzer_sys::fuzz_target!(|text: &str| {
    check(Query::parse(text));
    let arguments: Vec<String> = text.split('\n').map(String::from).collect();
    check(Query::from_arguments(&arguments, &[]));
});

fn check(parsed: Result<Query, QueryError>) {
    let query = match parsed {
        Ok(query) => query,
        Err(error) => {
            assert!(error.pointer().contains('^'));
            return;
        }
    };
    // Any text and any answer will do, but no panic.
    let _ = query.to_string();
    let _ = query.matches(&RECORD);
    for place in query.places(&RECORD) {
        for range in &place.ranges {
            let is_whole_characters = place.text.get(range.clone()).is_some();
            assert!(is_whole_characters);
        }
    }
}
