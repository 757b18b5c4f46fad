//! The same mails give the same records in every container.

use std::fs;
use std::io::Write;
use std::ops::ControlFlow;
use std::path::Path;

use hunkmail_parse::{Record, Source, Warning, parse_mail_at};

use crate::fixture::gzip;

const POSTMARK: &str = "From ada@example.org Mon Jun  3 09:00:00 2024\n";

fn mail(title: &str, body: &str) -> String {
    format!(
        "From: Ada <ada@example.org>\nDate: Mon, 3 Jun 2024 09:00:00 +0200\nSubject: {title}\n\n{body}\n"
    )
}

fn mbox() -> Vec<u8> {
    let one = mail("one", "First.");
    let two = mail("two", "Second.");
    format!("{POSTMARK}{one}\n{POSTMARK}{two}\n").into_bytes()
}

/// All that `read_path` handed over.
#[derive(Default)]
struct Found {
    records: Vec<Record>,
    errors: Vec<String>,
}

impl Found {
    fn messages(&self) -> Vec<&str> {
        self.records.iter().map(|record| &*record.message).collect()
    }
}

/// Reads a folder of files with these names and contents.
fn read(files: &[(&str, &[u8])]) -> Found {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }
    read_folder(folder.path())
}

fn read_folder(folder: &Path) -> Found {
    let mut found = Found::default();
    hunkmail_parse::read_path(folder, |outcome| {
        match outcome {
            Ok(record) => found.records.push(record),
            Err(error) => found.errors.push(error.to_string()),
        }
        ControlFlow::Continue(())
    });
    found
}

#[track_caller]
fn assert_both_mails(files: &[(&str, &[u8])]) {
    let found = read(files);
    assert!(found.errors.is_empty(), "{:?}", found.errors);
    assert_eq!(found.messages(), ["First.", "Second."]);
}

#[test]
fn compression_is_recognised_by_content() {
    let mut bzip = bzip2::write::BzEncoder::new(Vec::new(), bzip2::Compression::fast());
    bzip.write_all(&mbox()).unwrap();
    let xz = liblzma::encode_all(&mbox()[..], 1).unwrap();
    let two_gzip_members = [gzip(&mbox()[..70]), gzip(&mbox()[70..])].concat();
    for packed in [
        two_gzip_members,
        xz,
        bzip.finish().unwrap(),
        zstd::encode_all(&mbox()[..], 1).unwrap(),
    ] {
        assert_both_mails(&[("june.txt", &packed)]);
    }
}

#[test]
fn an_mbox_may_be_saved_with_crlf_a_mark_or_blank_lines() {
    let with_crlf = String::from_utf8(mbox()).unwrap().replace('\n', "\r\n");
    assert_both_mails(&[("box", with_crlf.as_bytes())]);
    assert_both_mails(&[("box", &[b"\xef\xbb\xbf\n\n", &mbox()[..]].concat())]);
    assert_both_mails(&[("box", mbox().trim_ascii_end())]);
}

#[test]
fn a_maildir_is_read_without_its_unfinished_mail() {
    let (one, two) = (mail("one", "First."), mail("two", "Second."));
    assert_both_mails(&[
        ("cur/1:2,S", one.as_bytes()),
        ("new/2", two.as_bytes()),
        ("tmp/3", one.as_bytes()),
    ]);
}

#[test]
fn an_mh_folder_is_read_without_its_sequences() {
    let (one, two) = (mail("one", "First."), mail("two", "Second."));
    assert_both_mails(&[
        ("1", one.as_bytes()),
        ("2", two.as_bytes()),
        (".mh_sequences", b"unseen: 1-2\n"),
    ]);
}

#[test]
fn a_tar_file_is_read_without_unpacking_it_to_disk() {
    let mut header = tar::Header::new_gnu();
    let member = gzip(&mbox());
    header.as_old_mut().name[..10].copy_from_slice(b"../june.gz");
    header.set_size(member.len() as u64);
    header.set_cksum();
    let mut bundle = tar::Builder::new(Vec::new());
    bundle.append(&header, &member[..]).unwrap();
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("inner")).unwrap();
    fs::write(
        folder.path().join("inner/bundle"),
        gzip(&bundle.into_inner().unwrap()),
    )
    .unwrap();

    let records = read_folder(&folder.path().join("inner")).records;
    assert_eq!(records[1].sources[0].member.as_deref(), Some("../june.gz"));
    assert!(!folder.path().join("june.gz").exists());
}

fn zip(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = rawzip::ZipArchiveWriter::new(Vec::new());
    for (name, bytes) in files {
        let (mut entry, config) = archive.new_file(*name).start().unwrap();
        let mut writer = config.wrap(&mut entry);
        writer.write_all(bytes).unwrap();
        let (_, descriptor) = writer.finish().unwrap();
        entry.finish(descriptor).unwrap();
    }
    archive.finish().unwrap()
}

#[test]
fn a_zip_archive_is_read_from_disk_or_from_a_stream() {
    let takeout = zip(&[
        ("Takeout/Mail/All.mbox", &mbox()),
        ("__MACOSX/._All", b"\0"),
    ]);
    assert_both_mails(&[("takeout.zip", &takeout)]);
    assert_both_mails(&[("takeout.zip.gz", &gzip(&takeout))]);

    let found = read(&[("outer", &zip(&[("logo", b"\0"), ("inner.zip", &takeout)]))]);
    let member = found.records[1].sources[0].member.as_deref();
    assert_eq!(member, Some("inner.zip/Takeout/Mail/All.mbox"));
    assert!(
        found.errors[0].contains("(logo): not mail"),
        "{:?}",
        found.errors
    );
}

#[test]
fn a_damaged_zip_archive_is_named_as_such() {
    let mut takeout = zip(&[("All.mbox", &mbox())]);
    let errors = read(&[("cut", &takeout[..200])]).errors;
    assert!(errors[0].contains("zip archive is cut short"), "{errors:?}");

    takeout[200] ^= 1;
    let errors = read(&[("flipped", &takeout)]).errors;
    assert!(errors[0].contains("(All.mbox): "), "{errors:?}");
}

#[test]
fn an_mbox_may_be_saved_as_utf_16() {
    let text = format!("\u{feff}{}", String::from_utf8(mbox()).unwrap()).replace('\n', "\r\n");
    for to_bytes in [u16::to_le_bytes, u16::to_be_bytes] {
        let saved: Vec<u8> = text.encode_utf16().flat_map(to_bytes).collect();
        assert_both_mails(&[("box", &saved)]);
        assert_both_mails(&[("box.gz", &gzip(&saved))]);
    }
}

fn utf_16(text: &str, to_bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(to_bytes).collect()
}

#[test]
fn joined_files_may_each_have_a_byte_order_mark() {
    let (one, two) = (mail("one", "First."), mail("two", "Second."));
    for separator in [POSTMARK, "From 1a2b Mon Sep 17 00:00:00 2001\n"] {
        for one in [&one, one.trim_end()] {
            let joined = format!("\u{feff}{separator}{one}\u{feff}{separator}{two}");
            assert_both_mails(&[("box", joined.as_bytes())]);
            assert_both_mails(&[("box", &utf_16(&joined, u16::to_le_bytes))]);
        }
    }
}

#[test]
fn a_change_of_encoding_is_refused_and_the_mail_above_is_read() {
    for separator in [POSTMARK, ""] {
        let one = format!("{separator}{}", mail("one", "First."));
        let two = format!("{separator}{}", mail("two", "Second."));
        for order in [u16::to_le_bytes, u16::to_be_bytes] {
            let marked = |text: &str| utf_16(&format!("\u{feff}{text}"), order);
            for joined in [
                [one.clone().into_bytes(), utf_16(&two, order)],
                [one.clone().into_bytes(), marked(&two)],
                [marked(&one), two.clone().into_bytes()],
            ] {
                let found = read(&[("box", &joined.concat())]);
                assert_eq!(found.messages(), ["First."]);
                let [error] = &found.errors[..] else {
                    panic!("{:?}", found.errors)
                };
                assert!(error.contains("box, mail at byte "), "{error}");
                assert!(error.contains("UTF-16"), "{error}");
            }
        }
    }
}

#[test]
fn other_mailboxes_give_the_same_mails() {
    let (one, two) = (mail("one", "First."), mail("two", "Second."));
    let with_id = |id: u8| format!("Message-ID: <{id}@example.org>\n");
    let mmdf = "\x01\x01\x01\x01\n";
    let babyl = |labels: &str| format!("\x1f\x0c\n0,{labels},\n*** EOOH ***\n");
    let (unseen, deleted) = (babyl(" unseen,"), babyl(" deleted,"));
    for mailbox in [
        format!("{POSTMARK}\n{one}\n{POSTMARK}\n\n{two}"),
        format!("{mmdf}{one}{mmdf}{mmdf}{POSTMARK}{two}{mmdf}"),
        format!("BABYL OPTIONS:\nVersion: 5\n{unseen}{one}{deleted}{two}{unseen}{two}\x1f"),
        format!("{}{one}{}{two}", with_id(1), with_id(2)),
        format!("\u{feff}{}{one}\u{feff}{}{two}", with_id(1), with_id(2)),
        format!("{POSTMARK}{one}\nReceived: by a\n{two}"),
        format!("{POSTMARK}{one}>{POSTMARK}{two}"),
    ] {
        assert_both_mails(&[("box", mailbox.as_bytes())]);
        assert_both_mails(&[("box", mailbox.replace('\n', "\r\n").as_bytes())]);
    }
}

fn emlx(mail: &str, flags: u64) -> Vec<u8> {
    let properties =
        format!("<plist><dict><key>flags</key>\n\t<integer>{flags}</integer></dict></plist>");
    format!(
        "{:<10}\n{mail}<?xml version=\"1.0\"?>\n{properties}\n",
        mail.len()
    )
    .into_bytes()
}

#[test]
fn apple_mails_files_are_read_without_their_properties() {
    let long = mail(&"two ".repeat(300), "Second.");
    assert_both_mails(&[
        ("Messages/1.emlx", &emlx(&mail("one", "First."), 1)),
        ("Messages/2.emlx", &emlx(&mail("gone", "Deleted."), 3)),
        ("Messages/3.emlx", &emlx(&long, 1 << 33)),
    ]);
}

#[test]
fn joined_emlx_files_give_each_mail() {
    let first = emlx(&mail("one </plist>", "First."), 1);
    let deleted = emlx(&mail("gone", "Deleted."), 3);
    let two = mail("two", "Second.");
    let joined = String::from_utf8([&first[..], &deleted, &emlx(&two, 1)].concat()).unwrap();
    assert_both_mails(&[("all", joined.as_bytes())]);
    assert_both_mails(&[("all", joined.replace('\n', "\r\n").as_bytes())]);
    assert_both_mails(&[("all", &[&first, two.as_bytes()].concat())]);
}

#[test]
fn a_partial_emlx_file_gets_its_attachment_back() {
    let partial = "From: Ada <ada@example.org>\nSubject: [PATCH] Turn\n\
                   Content-Type: multipart/mixed; boundary=b\n\n\
                   --b\n\nAttached.\n\
                   --b\nContent-Disposition: attachment;\n\tfilename=turn.diff\n\
                   Content-Transfer-Encoding: quoted-printable\nX-Apple-Content-Length: 50\n\n\n\
                   --b--\n";
    let diff = b"--- a/lamp.c\n+++ b/lamp.c\n@@ -1 +1 @@\n-a=10\n+a=12\n";
    let Found { records, errors } = read(&[
        ("Attachments/7/2/turn.diff", diff),
        ("Messages/7.partial.emlx", &emlx(partial, 1)),
    ]);
    assert_eq!((records.len(), errors.len()), (1, 0));
    assert_eq!(records[0].author.name.as_deref(), Some("Ada"));
    assert_eq!(records[0].files[0].hunks[0].text, "-a=10\n+a=12\n");
    assert_eq!(records[0].warnings, []);

    let records = read(&[("7.partial.emlx", &emlx(partial, 1))]).records;
    assert_eq!(records[0].warnings, [Warning::MissingPart]);
}

#[test]
fn a_body_line_that_begins_with_from_does_not_split_a_mail() {
    let body = "Look.\n\nFrom the reef it is dark.\nSubject: none";
    let mailbox = format!("{POSTMARK}{}", mail("one", body));
    assert_eq!(read(&[("box", mailbox.as_bytes())]).messages(), [body]);
}

#[test]
fn a_stored_mail_is_unescaped_and_knows_its_place() {
    let mut source = Source::default();
    source.path = "bundle.tar".into();
    source.member = Some("june".into());
    source.offset = 70;

    let stored = format!("{POSTMARK}{}", mail("one", ">From the reef."));
    let records = parse_mail_at(stored.as_bytes(), &source).unwrap();
    assert_eq!(records[0].message, "From the reef.");
    assert_eq!(records[0].sources, [source.clone()]);

    let error = parse_mail_at(b"prose", &source).unwrap_err().to_string();
    let expected = "bundle.tar (june), mail at byte 70: not mail";
    assert!(error.starts_with(expected), "{error}");
}

#[test]
fn a_broken_file_is_named_and_the_rest_is_read() {
    let packed = gzip(&mbox());
    let found = read(&[
        ("a.gz", &packed[..20]),
        ("b.png", b"\x89PNG\r\n\x1a\n\0\0"),
        ("c", &mbox()),
    ]);
    assert_eq!(found.messages(), ["First.", "Second."]);
    let [cut, binary] = &found.errors[..] else {
        panic!("{:?}", found.errors)
    };
    assert!(cut.contains("a.gz: "), "{cut}");
    assert!(binary.contains("b.png: not mail"), "{binary}");
}

#[test]
fn archives_nested_too_deeply_are_refused() {
    let mut packed = mbox();
    for _ in 0..4 {
        packed = gzip(&packed);
    }
    assert_both_mails(&[("deep", &packed)]);

    let Found { records, errors } = read(&[("deeper", &gzip(&packed))]);
    assert!(records.is_empty());
    assert!(errors[0].contains("past the limit of 4"), "{errors:?}");
}

#[test]
fn mime_nested_too_deeply_is_refused_and_the_next_mail_is_read() {
    let layers: String = (0..5000)
        .map(|n| format!("Content-Type: multipart/mixed; boundary=b{n}x\n\n--b{n}x\n"))
        .collect();
    let deep = format!("{POSTMARK}From: a@example.org\nSubject: deep\n{layers}\n\n");
    let found = read(&[("box", &[deep.as_bytes(), &mbox()].concat())]);
    assert_eq!(found.messages(), ["First.", "Second."]);
    assert_eq!(found.errors.len(), 1, "{:?}", found.errors);
}

#[cfg(unix)]
#[test]
fn a_loop_of_links_is_read_once() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("box"), mbox()).unwrap();
    std::os::unix::fs::symlink(folder.path(), folder.path().join("again")).unwrap();
    assert_eq!(read_folder(folder.path()).records.len(), 2);
}
