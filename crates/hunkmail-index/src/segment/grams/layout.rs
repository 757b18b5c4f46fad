//! Which texts have trigrams, how finely they are kept, and which slot a trigram takes.

use std::ops::Range;

use hunkmail_query::{Text, words};

use crate::stored::rows::Row;

pub const SLOTS_A_FIELD: usize = 1 << u16::BITS;
/// A slot's list is cut into pieces at each multiple of this row, so that a search decodes only
/// the pieces that it gets to.
pub const ROWS_A_BAND: Row = 16_384;
/// More trigrams of one string than this rule out hardly anything more.
const MAX_GRAMS: usize = 24;

/// Texts that share their slots.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
            Text::Body | Text::Unquoted => &[Prose, Added, Removed, Context],
            Text::From => &[Sender],
            Text::To | Text::Cc | Text::Recipient => &[Recipients],
            Text::Address => &[Sender, Recipients],
            Text::MessageId => &[MessageId],
            Text::List | Text::Project | Text::Branch => &[],
        }
    }

    /// How many neighbouring rows count as one in the field's lists.
    ///
    /// Changed lines are what most searches ask for, so they are kept row by row. Neighbours share
    /// much of the other texts, and a block of the pack, so a group of them is far smaller to
    /// store and little slower to verify.
    pub fn rows_a_group(self) -> Row {
        match self {
            GramField::Added | GramField::Removed => 1,
            _ => 8,
        }
    }

    /// A trigram that more than one in this many groups have narrows too little to keep its list.
    pub fn too_common_from(self) -> usize {
        if self.rows_a_group() == 1 { 8 } else { 4 }
    }

    /// The groups that the rows are in.
    pub fn groups(self, rows: &Range<Row>) -> Range<u32> {
        rows.start / self.rows_a_group()..rows.end.div_ceil(self.rows_a_group())
    }

    /// The slots that a line with this case-folded string must fill.
    pub fn slots_of(self, string: &str) -> Vec<usize> {
        let mut slots = Vec::new();
        for_each_hash(string, |hash| {
            slots.push(self as usize * SLOTS_A_FIELD + usize::from(hash));
        });
        let step = slots.len().div_ceil(MAX_GRAMS).max(1);
        slots.into_iter().step_by(step).collect()
    }
}

pub fn band_of(row: Row) -> u32 {
    row / ROWS_A_BAND
}

/// Those of the rows that lie in the band.
pub fn within_band(rows: &Range<Row>, band: u32) -> Range<Row> {
    let start = band.saturating_mul(ROWS_A_BAND);
    rows.start.max(start)..rows.end.min(start.saturating_add(ROWS_A_BAND))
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
