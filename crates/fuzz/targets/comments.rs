//! A thread, with NUL between its mails, through the placing of comments and their following.
#![no_main]

use hunkmail_engine::Deadline;
use hunkmail_review::range_diff::range_diff;
use hunkmail_review::{Comments, Series, Thread, VersionComments};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| place_comments(bytes));

fn place_comments(bytes: &[u8]) {
    let mut records: Vec<hunkmail_parse::Record> = Vec::new();
    for mail in bytes.split(|byte| *byte == 0) {
        for record in hunkmail_parse::parse_mail(mail).into_iter().flatten() {
            if records.iter().all(|known| known.id != record.id) {
                records.push(record);
            }
        }
    }
    let thread = Thread::among(&records);
    for record in &records {
        for conversation in Comments::on(&thread, record.id).conversations {
            assert!(!conversation.comments[0].text.trim().is_empty());
        }
    }
    if let Some(series) = Series::of(&thread)
        && let Ok(compared) = series.to_compare("..".parse().unwrap())
    {
        let pairs = range_diff(&series, compared, &Deadline::NEVER).unwrap();
        VersionComments::of(&series, compared, &pairs);
    }
}
