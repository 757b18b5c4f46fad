//! The containers: the mails that come out are the file's own bytes, at their offsets.
#![no_main]

use std::ops::ControlFlow;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    let _ = hunkmail_sources::read_file(file.path(), 0, &mut |mail| {
        if let Ok(mail) = mail {
            let is_plain = bytes.starts_with(b"From ") && mail.place.member.is_none();
            assert!(!is_plain || bytes[mail.place.offset as usize..].starts_with(&mail.bytes));
            let _ = hunkmail_parse::parse_mail_at(&mail.bytes, &Default::default());
        }
        ControlFlow::Continue(())
    });
});
