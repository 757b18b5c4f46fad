//! One mail or page, through MIME, the dialects, its trailers, its sketch and the export.
#![no_main]

use hunkmail_engine::Relations;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| parse_and_export(bytes));

fn parse_and_export(bytes: &[u8]) {
    let Ok(records) = hunkmail_parse::parse_mail(bytes) else {
        return;
    };
    for record in records {
        hunkmail_facts::trailers::Verdicts::of(&record);
        hunkmail_review::HistoryRelations.describe(&record);
        record.twin_key();
        assert!(record.is_page_of(&record));
        let guess = record.to_guessed_patch();
        if let Ok(patch) = record.to_patch() {
            assert!(patch.starts_with(b"From "));
            assert!(guess.is_ok());
        }
    }
}
