//! The same mails give the same records in every container.

use std::fs;
use std::io::Write;
use std::ops::ControlFlow;
use std::path::Path;

use hunkmail_parse::Record;

const POSTMARK: &str = "From ada@example.org Mon Jun  3 09:00:00 2024\n";

fn mail(title: &str, body: &str) -> String {
    format!(
        "From: Ada <ada@example.org>\nDate: Mon, 3 Jun 2024 09:00:00 +0200\nSubject: {title}\n\n{body}\n"
    )
}

fn mbox() -> Vec<u8> {
    format!(
        "{POSTMARK}{}\n{POSTMARK}{}\n",
        mail("one", "First."),
        mail("two", "Second.")
    )
    .into_bytes()
}

fn read(files: &[(&str, &[u8])]) -> (Vec<Record>, Vec<String>) {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }
    read_folder(folder.path())
}

fn read_folder(folder: &Path) -> (Vec<Record>, Vec<String>) {
    let (mut records, mut errors) = (Vec::new(), Vec::new());
    hunkmail_parse::read_path(folder, |result| {
        match result {
            Ok(record) => records.push(record),
            Err(error) => errors.push(error.to_string()),
        }
        ControlFlow::Continue(())
    });
    (records, errors)
}

#[track_caller]
fn assert_both_mails(files: &[(&str, &[u8])]) {
    let (records, errors) = read(files);
    let messages: Vec<_> = records
        .iter()
        .map(|record| record.message.as_str())
        .collect();
    assert_eq!((messages, errors), (vec!["First.", "Second."], vec![]));
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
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
    assert_both_mails(&[(
        "box",
        String::from_utf8(mbox())
            .unwrap()
            .replace('\n', "\r\n")
            .as_bytes(),
    )]);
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

    let (records, _) = read_folder(&folder.path().join("inner"));
    assert_eq!(records[1].sources[0].member.as_deref(), Some("../june.gz"));
    assert!(!folder.path().join("june.gz").exists());
}

#[test]
fn a_body_line_that_begins_with_from_does_not_split_a_mail() {
    let body = "Look.\n\nFrom the reef it is dark.\nSubject: none";
    let (records, _) = read(&[("box", format!("{POSTMARK}{}", mail("one", body)).as_bytes())]);
    assert_eq!(
        records
            .iter()
            .map(|record| record.message.as_str())
            .collect::<Vec<_>>(),
        [body]
    );
}

#[test]
fn a_broken_file_is_named_and_the_rest_is_read() {
    let packed = gzip(&mbox());
    let (records, errors) = read(&[
        ("a.gz", &packed[..20]),
        ("b.png", b"\x89PNG\r\n\x1a\n\0\0"),
        ("c", &mbox()),
    ]);
    assert_eq!(records.len(), 2);
    assert!(
        matches!(&errors[..], [a, b] if a.contains("a.gz: ") && b.contains("b.png: not mail")),
        "{errors:?}"
    );
}

#[test]
fn archives_nested_too_deeply_are_refused() {
    let (records, errors) = read(&[("deep", &(0..9).fold(mbox(), |bytes, _| gzip(&bytes)))]);
    assert!(
        records.is_empty() && errors[0].contains("past the limit of 4"),
        "{errors:?}"
    );
}

#[test]
fn mime_nested_too_deeply_is_refused_and_the_next_mail_is_read() {
    let layers: String = (0..5000)
        .map(|n| format!("Content-Type: multipart/mixed; boundary=b{n}x\n\n--b{n}x\n"))
        .collect();
    let deep = format!("{POSTMARK}From: a@example.org\nSubject: deep\n{layers}\n\n");
    let (records, errors) = read(&[("box", &[deep.as_bytes(), &mbox()].concat())]);
    assert_eq!((records.len(), errors.len()), (2, 1), "{errors:?}");
}

#[cfg(unix)]
#[test]
fn a_loop_of_links_is_read_once() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("box"), mbox()).unwrap();
    std::os::unix::fs::symlink(folder.path(), folder.path().join("again")).unwrap();
    assert_eq!(read_folder(folder.path()).0.len(), 2);
}
