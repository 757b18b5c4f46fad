//! Which texts have trigrams, and which slot a trigram takes.

use hunkmail_query::{Text, words};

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

    /// The fields that have every line of the text between them. Lists, projects and branches
    /// have none.
    pub fn covering(text: Text) -> &'static [GramField] {
        use GramField::*;
        match text {
            Text::Added => &[Added],
            Text::Removed => &[Removed],
            Text::Changed => &[Added, Removed],
            Text::Context => &[Context],
            Text::Function => &[Function],
            Text::Path => &[Path],
            Text::Author => &[Author],
            Text::Committer => &[Committer],
            Text::Title | Text::Subject => &[Title],
            Text::Message | Text::Trailer | Text::Quoted => &[Prose],
            Text::Body | Text::Unquoted => &[Prose, Added, Removed, Context, Function, Path],
            Text::From => &[Sender],
            Text::To | Text::Cc | Text::Recipient => &[Recipients],
            Text::Address => &[Sender, Recipients],
            Text::MessageId | Text::Attachment => &[MessageId],
            Text::List | Text::Project | Text::Branch => &[],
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
