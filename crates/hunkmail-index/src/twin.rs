//! Pairs a mail with its pipermail page, even where their ids differ: the page may lack the
//! Message-ID, and the text archive turns non-ASCII characters into `?`.

use hunkmail_parse::Record;

const QUARTER_HOUR: i64 = 15 * 60;

/// A key that a mail shares with its page. It is stored in the index, so it must not change.
pub fn page_twin_key(record: &Record) -> Option<u64> {
    let sent = record.sent?.timestamp();
    let sender = record.sender.email.as_deref()?;
    let revision = record.revision.as_ref().map(ToString::to_string);

    let mut fields = Fields::default();
    // The page shows the time in the server's zone, which it names only loosely.
    fields.push(&sent.rem_euclid(QUARTER_HOUR).to_be_bytes());
    fields.push(sender.to_ascii_lowercase().as_bytes());
    fields.push(revision.unwrap_or_default().as_bytes());
    fields.push_alphanumeric(record.title.as_deref().unwrap_or_default());
    for file in &record.files {
        fields.push_alphanumeric(&file.path);
        let counts = [file.added as u32, file.removed as u32];
        fields.push(counts.map(u32::to_be_bytes).as_flattened());
    }
    let hash = blake3::hash(&fields.bytes);
    Some(u64::from_be_bytes(*hash.as_bytes().first_chunk()?))
}

#[derive(Default)]
struct Fields {
    bytes: Vec<u8>,
}

impl Fields {
    /// Never part of UTF-8.
    const END: u8 = 0xff;

    fn push(&mut self, field: &[u8]) {
        self.bytes.extend(field);
        self.bytes.push(Fields::END);
    }

    fn push_alphanumeric(&mut self, text: &str) {
        self.bytes
            .extend(text.bytes().filter(u8::is_ascii_alphanumeric));
        self.bytes.push(Fields::END);
    }
}
