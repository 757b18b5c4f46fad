//! A file gives the same record however an editor or a browser saved it.

use crate::{all_fixtures, parse};

fn assert_same_records(save: impl Fn(&[u8]) -> Vec<u8>) {
    for (name, bytes) in all_fixtures() {
        assert_eq!(parse(&name, &save(&bytes)), parse(&name, &bytes), "{name}");
    }
}

#[test]
fn with_crlf() {
    assert_same_records(|bytes| {
        bytes
            .split(|byte| *byte == b'\n')
            .collect::<Vec<_>>()
            .join(&b"\r\n"[..])
    });
}

#[test]
fn with_a_byte_order_mark() {
    assert_same_records(|bytes| [b"\xef\xbb\xbf", bytes].concat());
}

#[test]
fn with_blank_lines_above_and_below() {
    assert_same_records(|bytes| [b"\n\n", bytes, b"\n\n"].concat());
}

#[test]
fn without_a_final_newline() {
    assert_same_records(|bytes| bytes.strip_suffix(b"\n").unwrap().to_vec());
}

#[test]
fn with_header_names_in_another_case() {
    assert_same_records(|bytes| match bytes.strip_prefix(b"From:") {
        Some(rest) => [b"FROM:", rest].concat(),
        None => bytes.to_vec(),
    });
}

#[test]
fn with_lone_carriage_returns_the_cause_is_named() {
    for (name, bytes) in all_fixtures() {
        let saved: Vec<_> = bytes
            .iter()
            .map(|byte| if *byte == b'\n' { b'\r' } else { *byte })
            .collect();
        assert!(
            hunkmail_parse::parse_mail(&saved)
                .unwrap_err()
                .to_string()
                .contains("CR alone"),
            "{name}"
        );
    }
}
