//! Which texts have trigrams, and which slot a trigram takes.

use hunkmail_query::{TextField, words};

/// A slot is a hash of 16 bits.
pub const SLOTS_A_FIELD: usize = 1 << u16::BITS;

/// Texts that share their slots.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names say it")]
pub enum GramField {
    Added,
    Removed,
    Context,
    Function,
    Path,
    Author,
    Committer,
    Title,
    Prose,
    Sender,
    Recipients,
    MessageId,
}

impl GramField {
    /// In the order of their slots.
    pub const ALL: [GramField; 12] = [
        GramField::Added,
        GramField::Removed,
        GramField::Context,
        GramField::Function,
        GramField::Path,
        GramField::Author,
        GramField::Committer,
        GramField::Title,
        GramField::Prose,
        GramField::Sender,
        GramField::Recipients,
        GramField::MessageId,
    ];

    /// The fields that have every line of the text between them. A text without any, such as a
    /// list's name, is not narrowed by trigrams.
    pub fn covering(text: TextField) -> &'static [GramField] {
        use GramField::*;
        match text {
            TextField::Added => &[Added],
            TextField::Removed => &[Removed],
            TextField::Changed => &[Added, Removed],
            TextField::Context => &[Context],
            TextField::Function => &[Function],
            TextField::Path => &[Path],
            TextField::Author => &[Author],
            TextField::Committer => &[Committer],
            TextField::Title | TextField::Subject => &[Title],
            TextField::Message | TextField::Trailer | TextField::Quoted => &[Prose],
            TextField::Body | TextField::Unquoted => {
                &[Prose, Added, Removed, Context, Function, Path]
            }
            TextField::From => &[Sender],
            TextField::To | TextField::Cc | TextField::Recipient => &[Recipients],
            TextField::Address => &[Sender, Recipients],
            TextField::MessageId | TextField::Attachment => &[MessageId],
            _ => &[],
        }
    }
}

/// Calls `each` with the hash of every three bytes of the case-folded line.
#[inline]
pub fn for_each_hash(line: &str, mut each: impl FnMut(u16)) {
    let folded: String;
    let bytes = if line.is_ascii() {
        line.as_bytes()
    } else {
        folded = line.chars().map(words::fold).collect();
        folded.as_bytes()
    };
    let Some((first_two, rest)) = bytes.split_first_chunk::<2>() else {
        return;
    };
    let mut gram = u32::from(u16::from_be_bytes(first_two.map(lower_case)));
    for byte in rest {
        gram = (gram << 8 | u32::from(lower_case(*byte))) & 0xff_ffff;
        each((gram.wrapping_mul(0x9e37_79b1) >> 16) as u16);
    }
}

#[inline]
fn lower_case(byte: u8) -> u8 {
    const TABLE: [u8; 256] = {
        let mut table = [0; 256];
        let mut byte = 0;
        while byte < table.len() {
            table[byte] = (byte as u8).to_ascii_lowercase();
            byte += 1;
        }
        table
    };
    TABLE[usize::from(byte)]
}
