//! The query parser and the matcher.
#![no_main]

use std::sync::LazyLock;

use hunkmail_parse::Record;
use hunkmail_query::Query;

static RECORDS: LazyLock<Vec<Record>> = LazyLock::new(|| {
    let mail = include_bytes!("../../hunkmail-parse/tests/fixtures/hard/utf8-labelled-ascii.eml");
    hunkmail_parse::parse_mail(mail).unwrap()
});

libfuzzer_sys::fuzz_target!(|text: &str| {
    let arguments: Vec<_> = text.split('\n').map(String::from).collect();
    for parsed in [Query::parse(text), Query::from_arguments(&arguments, &[])] {
        match parsed {
            Ok(query) => {
                let _ = (query.to_string(), query.matches(&RECORDS[0]));
                for place in query.places(&RECORDS[0]) {
                    assert!(
                        place
                            .ranges
                            .iter()
                            .all(|range| place.text.get(range.clone()).is_some())
                    );
                }
            }
            Err(error) => assert!(error.pointer().contains('^')),
        }
    }
});
