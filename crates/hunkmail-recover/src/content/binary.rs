//! git's binary patches: base 85 around zlib around the new content, or a delta against the old.
//!
//! ```text
//! literal 4
//! LcmZQzWMT#Y01f~L
//! ```

use std::io::Read;

use flate2::read::ZlibDecoder;

const DIGITS: &[u8; 85] =
    b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~";

/// A few bytes of mail may claim any size.
const MAX_FILE_BYTES: usize = 64 << 20;

/// The new content. `None` if the patch is damaged, or needs an old content that is not given.
pub fn apply(patch: &str, old: Option<&[u8]>) -> Option<Vec<u8>> {
    let mut lines = patch.lines();
    let (method, size) = lines.next()?.split_once(' ')?;
    let size: usize = size.trim().parse().ok()?;
    if size > MAX_FILE_BYTES {
        return None;
    }
    let mut packed = Vec::new();
    for line in lines.take_while(|line| !line.is_empty()) {
        decode_line(line.as_bytes(), &mut packed)?;
    }
    let mut data = Vec::new();
    let mut decoder = ZlibDecoder::new(packed.as_slice()).take(size as u64 + 1);
    decoder.read_to_end(&mut data).ok()?;
    match method {
        _ if data.len() != size => None,
        "literal" => Some(data),
        _ => apply_delta(&data, old?),
    }
}

/// A letter for the number of bytes, then five digits for each four of them.
fn decode_line(line: &[u8], bytes: &mut Vec<u8>) -> Option<()> {
    let (&letter, digits) = line.split_first()?;
    let length = match letter {
        b'A'..=b'Z' => letter - b'A' + 1,
        b'a'..=b'z' => letter - b'a' + 27,
        _ => return None,
    };
    let end = bytes.len() + usize::from(length);
    for group in digits.chunks(5) {
        let mut value: u32 = 0;
        for digit in group {
            let digit = DIGITS.iter().position(|known| known == digit)?;
            value = value.checked_mul(85)?.checked_add(digit as u32)?;
        }
        bytes.extend(value.to_be_bytes());
    }
    bytes.truncate(end);
    Some(())
}

/// As gitformat-pack(5) has it: the two sizes, then orders to copy old bytes or insert new ones.
fn apply_delta(mut delta: &[u8], old: &[u8]) -> Option<Vec<u8>> {
    let old_size = take_size(&mut delta)?;
    let new_size = take_size(&mut delta)?;
    if old_size != old.len() || new_size > MAX_FILE_BYTES {
        return None;
    }
    let mut new = Vec::new();
    while let Some(&order) = delta.split_off_first() {
        if order & 0x80 == 0 {
            new.extend(delta.split_off(..usize::from(order))?);
        } else {
            let start = take_sparse(&mut delta, order & 0x0f)?;
            let length = match take_sparse(&mut delta, order >> 4 & 0x07)? {
                0 => 0x10000,
                length => length,
            };
            new.extend(old.get(start..)?.get(..length)?);
        }
        if new.len() > new_size {
            return None;
        }
    }
    (new.len() == new_size).then_some(new)
}

/// Seven bits in each byte, the lowest first.
fn take_size(delta: &mut &[u8]) -> Option<usize> {
    let mut size = 0;
    for shift in [0, 7, 14, 21] {
        let byte = *delta.split_off_first()?;
        size |= usize::from(byte & 0x7f) << shift;
        if byte & 0x80 == 0 {
            return Some(size);
        }
    }
    None
}

/// A number of which only the bytes named by the bits of `present` are written.
fn take_sparse(delta: &mut &[u8], present: u8) -> Option<usize> {
    let mut number = 0;
    for place in 0..4 {
        if present >> place & 1 == 1 {
            number |= usize::from(*delta.split_off_first()?) << (8 * place);
        }
    }
    Some(number)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_literal_must_have_its_size_and_its_checksum() {
        for (patch, want) in [
            ("literal 4\nLcmZQzWMT#Y01f~L\n\n", Some(&[0, 1, 2, 3][..])),
            ("literal 5\nLcmZQzWMT#Y01f~L\n\n", None),
            ("literal 4\nLcmZQzWMT#Y01f~M\n\n", None),
            ("literal 99999999999\nLcmZQzWMT#Y01f~L\n\n", None),
            ("delta 4\nLcmZQzWMT#Y01f~L\n\n", None),
        ] {
            assert_eq!(apply(patch, None).as_deref(), want, "{patch}");
        }
    }

    #[test]
    fn a_delta_copies_only_bytes_that_are_there() {
        for (delta, want) in [
            (&b"\x04\x04\x91\x01\x03\x01s"[..], Some(&b"amps"[..])),
            (b"\x04\x04\x91\x02\x03\x01s", None),
            (b"\x05\x04\x91\x01\x03\x01s", None),
            (b"\x04\x04\x91\x01\x03\x02s", None),
        ] {
            assert_eq!(apply_delta(delta, b"lamp").as_deref(), want, "{delta:?}");
        }
    }
}
