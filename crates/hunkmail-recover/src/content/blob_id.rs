//! git's blob ids, which prove a file's bytes, and so can also tell where a mask stands for `@`.

use std::ops::Range;

use hunkmail_parse::masked_at_signs;
use sha1::{Digest, Sha1};

use super::text::{FilePiece, FileText};

/// Each mask doubles the spellings to try. With more, seven digits of an id would prove too little.
const MOST_MASKS: usize = 8;
/// The spellings of one version are hashed up to this many bytes.
const MOST_HASHED_BYTES: usize = 16 << 20;

fn has_id(bytes: &[u8], id: &str) -> bool {
    let mut hasher = Sha1::new();
    hasher.update(format!("blob {}\0", bytes.len()));
    hasher.update(bytes);
    let digits: String = hasher
        .finalize()
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect();
    digits.starts_with(id)
}

/// The spelling of a whole text that has the id, if there is one.
pub fn proven(mut text: FileText, id: &str, masks: &[String]) -> Option<FileText> {
    if !has_id(&text.bytes, id) {
        let spots = spots_in(&text, masks);
        let mut spellings = choices(&text, &spots)
            .into_iter()
            .map(|chosen| unmasked(&text, &chosen));
        text = spellings.find(|spelling| has_id(&spelling.bytes, id))?;
    }
    for line in text.lines_mut() {
        line.is_masked = false;
    }
    Some(text)
}

/// A place where a mask may stand.
#[derive(Clone)]
struct MaskSpot {
    piece: usize,
    bytes: Range<usize>,
    /// A name with a dot follows, as in `ada at example.org`.
    is_in_address: bool,
}

fn spots_in(text: &FileText, masks: &[String]) -> Vec<MaskSpot> {
    let mut spots = Vec::new();
    for (number, (piece, bytes)) in text.passages().enumerate() {
        let (FilePiece::Line(line), Ok(content)) = (piece, str::from_utf8(bytes)) else {
            continue;
        };
        let Some(mask) = masks
            .iter()
            .find(|mask| line.is_masked && content.contains(*mask))
        else {
            continue;
        };
        // The archive saw the line behind its marker.
        for at in masked_at_signs(&format!("+{content}"), mask) {
            let bytes = at - 1..at - 1 + mask.len();
            let next_word = content[bytes.end..].split_whitespace().next();
            spots.push(MaskSpot {
                piece: number,
                bytes,
                is_in_address: next_word
                    .is_some_and(|word| word.trim_end_matches('.').contains('.')),
            });
        }
    }
    spots
}

/// The sets of spots to try, the likeliest first.
fn choices(text: &FileText, spots: &[MaskSpot]) -> Vec<Vec<MaskSpot>> {
    let addresses = spots.iter().filter(|spot| spot.is_in_address);
    let mut choices = vec![addresses.cloned().collect(), spots.to_vec()];
    if spots.len() <= MOST_MASKS && text.bytes.len() << spots.len() <= MOST_HASHED_BYTES {
        for bits in 1..1_usize << spots.len() {
            let chosen = (0..spots.len()).filter(|spot| bits >> spot & 1 == 1);
            choices.push(chosen.map(|spot| spots[spot].clone()).collect());
        }
    }
    choices
}

fn unmasked(text: &FileText, spots: &[MaskSpot]) -> FileText {
    let mut result = FileText::default();
    let mut spots = spots.iter().peekable();
    for (number, (piece, bytes)) in text.passages().enumerate() {
        let FilePiece::Line(line) = piece else {
            continue;
        };
        let mut spelled = Vec::with_capacity(bytes.len());
        let mut start = 0;
        while let Some(spot) = spots.next_if(|spot| spot.piece == number) {
            spelled.extend(&bytes[start..spot.bytes.start]);
            spelled.push(b'@');
            start = spot.bytes.end;
        }
        spelled.extend(&bytes[start..]);
        result.push_line(&spelled, line);
    }
    result
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_id_tells_the_mask_from_the_word() {
        let mut mailed = FileText::of_bytes(b" at Override\nlook at uart at 1000\n".into(), 0);
        for line in mailed.lines_mut() {
            line.is_masked = true;
        }
        let masks = [" at ".to_string()];

        let text = proven(mailed.clone(), "3ddbfd6", &masks).unwrap();
        assert_eq!(text.bytes, b"@Override\nlook at uart@1000\n");
        assert!(text.first_masked().is_none());
        assert!(proven(mailed, "1234567", &masks).is_none());
    }
}
