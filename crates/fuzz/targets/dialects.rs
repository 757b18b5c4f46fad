//! One mail, page or commit, through MIME, the dialects, its trailers, its sketch and the export.
#![no_main]

use hunkmail_engine::Relations;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| parse_and_export(bytes));

fn parse_and_export(bytes: &[u8]) {
    let mut in_repository = hunkmail_parse::Source::default();
    in_repository.member = Some("main:1f3a5c7".into());
    let as_commit = [b"commit 1f3a5c7\ntree ", bytes].concat();
    let readings = [
        hunkmail_parse::parse_mail(bytes),
        hunkmail_parse::parse_mail_at(&as_commit, &in_repository),
    ];
    for record in readings.into_iter().flatten().flatten() {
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
