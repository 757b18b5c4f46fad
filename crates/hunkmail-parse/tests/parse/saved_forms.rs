//! A file gives the same record however an editor or a browser saved it.

use hunkmail_parse::parse_mail;

use crate::fixture::Fixture;

fn assert_same_records(save: impl Fn(&[u8]) -> Vec<u8>) {
    for fixture in Fixture::all() {
        let saved = Fixture {
            name: fixture.name.clone(),
            bytes: save(&fixture.bytes),
        };
        assert_eq!(saved.records(), fixture.records(), "{}", fixture.name);
    }
}

fn with_line_end(bytes: &[u8], line_end: &[u8]) -> Vec<u8> {
    let lines: Vec<_> = bytes.split(|byte| *byte == b'\n').collect();
    lines.join(line_end)
}

#[test]
fn with_crlf() {
    assert_same_records(|bytes| with_line_end(bytes, b"\r\n"));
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
    for fixture in Fixture::all() {
        let error = parse_mail(&with_line_end(&fixture.bytes, b"\r")).unwrap_err();
        assert!(error.to_string().contains("CR alone"), "{}", fixture.name);
    }
}
