//! One mail or page, through MIME, the dialects and the export.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for record in hunkmail_parse::parse_mail(bytes).unwrap_or_default() {
        if let Ok(patch) = record.to_patch() {
            assert!(patch.starts_with(b"From "));
        }
    }
});
