//! One patch, in each wrapping that a mailer or a list may put around it.

use std::io::Write;

use data_encoding::BASE64_MIME;
use fastrand::Rng;

use hunkmail_parse::{Kind, Record, Warning, parse_mail};

use crate::fixture::gzip;

const HEADERS: &str =
    "From: Ada <ada@example.org>\nSubject: [PATCH] Turn\nMessage-ID: <1@example.org>\n";
const DIFF: &str = "--- a/lamp.c\n+++ b/lamp.c\n@@ -1 +1 @@\n-int period = 8;\n+int period = 12;\n";

fn multipart(subtype: &str, boundary: &str, parts: &[&str]) -> String {
    let mut text = format!("Content-Type: multipart/{subtype}; boundary=\"{boundary}\"\n\n");
    for part in parts {
        text += &format!("--{boundary}\n{part}\n");
    }
    text + &format!("--{boundary}--\n")
}

fn attachment(bytes: &[u8]) -> String {
    format!(
        "Content-Type: application/octet-stream; name=a\nContent-Transfer-Encoding: base64\n\n{}",
        BASE64_MIME.encode(bytes)
    )
}

fn read(mime: &str) -> Vec<Record> {
    parse_mail(format!("{HEADERS}{mime}").as_bytes()).unwrap()
}

fn read_attached(bytes: &[u8]) -> Vec<Record> {
    read(&multipart(
        "mixed",
        "b",
        &["\nAttached.", &attachment(bytes)],
    ))
}

fn assert_is_the_patch(record: &Record) {
    assert_eq!(record.kind, Kind::Patch);
    assert_eq!(record.files.len(), 1);
    assert!(record.files[0].removed_lines().eq(["int period = 8;"]));
    assert!(record.files[0].added_lines().eq(["int period = 12;"]));
}

fn only_patch(mut records: Vec<Record>) -> Record {
    assert_eq!(records.len(), 1, "{records:#?}");
    assert_is_the_patch(&records[0]);
    records.remove(0)
}

fn tar(files: &[&[u8]]) -> Vec<u8> {
    let mut builder = tar::Builder::new(Vec::new());
    for file in files {
        let mut header = tar::Header::new_gnu();
        header.set_size(file.len() as u64);
        builder.append_data(&mut header, "a", *file).unwrap();
    }
    builder.into_inner().unwrap()
}

fn zip(files: &[&[u8]]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut archive = rawzip::ZipArchiveWriter::new(&mut bytes);
    for file in files {
        let builder = archive
            .new_file("a")
            .compression_method(rawzip::CompressionMethod::DEFLATE);
        let (mut entry, config) = builder.start().unwrap();
        let mut writer = config.wrap(flate2::write::DeflateEncoder::new(
            &mut entry,
            flate2::Compression::fast(),
        ));
        writer.write_all(file).unwrap();
        let (encoder, descriptor) = writer.finish().unwrap();
        encoder.finish().unwrap();
        entry.finish(descriptor).unwrap();
    }
    archive.finish().unwrap();
    bytes
}

fn archives() -> Vec<Vec<u8>> {
    let patch = format!("From: Bo <bo@example.org>\nSubject: [PATCH] Own\n\n{DIFF}");
    let files = [
        patch.as_bytes(),
        b"A README",
        b"\x7fELF\0",
        &gzip(DIFF.as_bytes()),
    ];
    vec![
        tar(&files),
        gzip(&tar(&files)),
        zip(&files),
        zip(&[&gzip(&tar(&files))]),
    ]
}

#[test]
fn an_attached_archive_gives_its_patches_and_nothing_else() {
    for archive in archives() {
        let records = read_attached(&archive);
        let messages: Vec<_> = records.iter().map(|record| &record.message).collect();
        assert_eq!(messages, ["Own", "Turn\n\nAttached."]);
        for record in &records {
            assert_is_the_patch(record);
            assert_eq!(record.message_id.as_deref(), Some("1@example.org"));
            assert_eq!(record.notes, "");
            assert_eq!(record.warnings, []);
        }
    }
}

#[test]
fn a_damaged_archive_never_costs_the_mail() {
    let archives = archives();
    let mut random = Rng::with_seed(1);
    let mut flagged = 0;
    for _ in 0..1000 {
        let mut bytes = random.choice(&archives).unwrap().clone();
        let at = random.usize(..bytes.len());
        if random.bool() {
            bytes.truncate(at);
        } else {
            bytes[at] = random.u8(..);
        }
        let records = read(&multipart(
            "mixed",
            "b",
            &[&format!("\n{DIFF}"), &attachment(&bytes)],
        ));
        assert_is_the_patch(&records[0]);
        flagged += usize::from(records[0].warnings == [Warning::BadEncoding]);
    }
    assert!(flagged > 500, "{flagged}");
}

#[test]
fn an_attachment_past_a_limit_is_left_out_with_a_warning() {
    let diff = DIFF.as_bytes();
    only_patch(read_attached(&zip(&[&gzip(&tar(&[&gzip(diff)]))])));

    let too_deep = gzip(&zip(&[&gzip(&tar(&[&gzip(diff)]))]));
    let twelve_mib = gzip(&vec![0; 4 << 20]).repeat(3);
    only_patch(read_attached(&tar(&[&twelve_mib, diff])));
    let too_large_together = tar(&[&twelve_mib, &twelve_mib, diff]);
    let disk_image = twelve_mib.repeat(2);
    for packed in [too_deep, too_large_together, disk_image] {
        let parts = [&format!("\n{DIFF}")[..], &attachment(&packed)];
        let record = only_patch(read(&multipart("mixed", "b", &parts)));
        assert_eq!(record.warnings, [Warning::PartPastLimit]);
    }
}

#[test]
fn a_broken_part_costs_only_itself() {
    let patch = format!("Content-Type: text/x-patch\n\n{DIFF}");
    for broken in [
        " indented, and no headers",
        "Content-Type: text/plain\n\rstray",
        "Content-Type: message/rfc822\n\n no headers",
        "Content-Type: message/rfc822\n\nTo: bo\nstray\n lines",
        "Content-Type: multipart/mixed; boundary=absent\n\ntext",
        "Content-Type: application/pkcs7-mime\n\nencrypted",
        "Content-Transfer-Encoding: base64\n\n=!",
    ] {
        let records = read(&multipart("mixed", "b", &[&patch, broken]));
        assert_is_the_patch(&records[0]);
    }
    only_patch(read(&multipart("mixed", "b", &["\nAttached.", DIFF])));
}

#[test]
fn the_plainest_alternative_is_read_with_the_files_of_the_others() {
    let html = "Content-Type: text/xhtml\n\n<p>Rich</p>";
    let with_file = multipart("mixed", "b.2", &[html, &attachment(DIFF.as_bytes())]);
    let forms = [html, &with_file, "\nPlain"];
    let record = only_patch(read(&multipart("alternative", "b", &forms)));
    assert_eq!((&*record.message, &*record.notes), ("Turn\n\nPlain", ""));
    assert_eq!(
        read(&multipart("alternative", "b", &["\n", html]))[0].message,
        "Rich"
    );
}

#[test]
fn a_coloured_diff_is_read_and_flagged() {
    let coloured: String = DIFF
        .lines()
        .map(|line| format!("\x1b[31m{line}\x1b[m\n"))
        .collect();
    let record = only_patch(read_attached(coloured.as_bytes()));
    assert_eq!(record.warnings, [Warning::ColourCodes]);
}

#[test]
fn a_wrapped_post_is_one_record_and_a_forwarded_one_is_not() {
    let post = format!("Content-Type: message/rfc822\n\n{HEADERS}\n{DIFF}");
    let read_from_list = |subject: &str, mime: &str| {
        let mail = format!(
            "From: Ada via Dev <dev@example.org>\nList-Id: <dev.example.org>\n\
             Date: 3 Jun 2024\nMessage-ID: <2@example.org>\nSubject: {subject}\n{mime}"
        );
        parse_mail(mail.as_bytes()).unwrap()
    };
    let explained = multipart("mixed", "b", &["\nWrapped for DMARC.", &post, "\nA footer"]);
    for mime in [&post, &explained] {
        let record = only_patch(read_from_list("[Dev] [PATCH] Turn", mime));
        assert_eq!(record.author.to_string(), "Ada <ada@example.org>");
        assert_eq!(record.list.as_deref(), Some("dev"));
    }
    let forwarded = multipart("mixed", "b", &["\nNobody answered this.", &post]);
    assert_eq!(read_from_list("Fwd: [PATCH] Turn", &forwarded).len(), 2);
    assert_eq!(read_from_list("On DMARC", &explained).len(), 2);
}

#[test]
fn a_reply_with_a_diff_stays_a_reply_and_keeps_the_text_below_it() {
    for below in ["", "--\n\n", "-- \n2.45.2\n\n"] {
        let mail = format!(
            "From: bo@example.org\nSubject: Re: [PATCH 2/3] Turn\n\nTry:\n{DIFF}{below}It works.\n"
        );
        let record = only_patch(parse_mail(mail.as_bytes()).unwrap());
        assert_eq!(record.title.as_deref(), Some("Re: Turn"));
        assert_eq!(record.notes, "It works.");
        assert_eq!(record.series, None);
    }
}

#[test]
fn a_reply_keeps_the_text_around_a_pasted_patch() {
    let record = only_patch(
        parse_mail(
            format!(
                "From: bo@example.org\nSubject: Re: Turn\nMessage-ID: <2@example.org>\n\nTry:\n\n\
             From 3c3c3c3c Mon Sep 17 00:00:00 2001\nFrom: bo@example.org\nSubject: Own\n\n\
             {DIFF}-- \n2.45.2\n\nIt works.\n"
            )
            .as_bytes(),
        )
        .unwrap(),
    );
    assert_eq!(record.title.as_deref(), Some("Own"));
    assert_eq!(record.notes, "It works.\n\nTry:");
}

#[test]
fn an_attached_patch_without_a_subject_takes_the_mails() {
    let signed = "Signed-off-by: Bo <bo@example.org>";
    let patch = format!("From: bo@example.org\nDate: 3 Jun 2024\n\n{signed}\n---\n{DIFF}");
    let record = only_patch(read_attached(patch.as_bytes()));
    assert_eq!(record.title.as_deref(), Some("Turn"));
    assert!(record.trailers().eq([signed]));
}

fn uuencoded(bytes: &[u8]) -> String {
    let digit = |value: u32| char::from(b' ' + (value % 64) as u8);
    let mut text = String::from("begin 644 lamp.diff\n");
    for line in bytes.chunks(45) {
        text.push(digit(line.len() as u32));
        for group in line.chunks(3) {
            let mut padded = [0; 4];
            padded[1..=group.len()].copy_from_slice(group);
            let bits = u32::from_be_bytes(padded);
            text.extend([18, 12, 6, 0].map(|shift| digit(bits >> shift)));
        }
        text.push('\n');
    }
    text + "`\nend\n"
}

#[test]
fn a_uuencoded_patch_is_read_in_the_text_and_as_a_part() {
    let diff = DIFF.as_bytes();
    for bytes in [diff.to_vec(), gzip(diff), gzip(&tar(&[b"README", diff]))] {
        let encoded = uuencoded(&bytes);
        let patch = only_patch(read(&format!("\nToo fast.\n\n{encoded}\nAda\n")));
        assert_eq!(patch.message, "Turn\n\nToo fast.\n\n\nAda");
        assert_eq!(patch.attachments, ["lamp.diff"]);
        assert_eq!(patch.warnings, []);

        let part = format!("Content-Transfer-Encoding: x-uuencode\n\n{encoded}");
        only_patch(read(&multipart("mixed", "b", &["\nAttached.", &part])));
    }
}

#[test]
fn a_uuencoded_file_that_is_no_patch_stays_text_and_a_cut_one_is_flagged() {
    let encoded = uuencoded(b"The keeper's log");
    let records = read(&format!("\n{encoded}"));
    assert!(records[0].message.starts_with("begin 644"));
    assert_eq!(records[0].warnings, []);

    let encoded = uuencoded(&gzip(DIFF.as_bytes()));
    let top: Vec<_> = encoded.lines().take(2).collect();
    let records = read(&format!("\n{}\n", top.join("\n")));
    assert_eq!(records[0].warnings, [Warning::BadEncoding]);
}

#[test]
fn a_uuencoded_patch_is_read_from_a_page_of_pipermail() {
    let encoded = uuencoded(DIFF.as_bytes())
        .replace('&', "&amp;")
        .replace('<', "&lt;");
    let page = format!(
        "<!DOCTYPE HTML>\n<HTML><BODY><H1>[PATCH] Turn</H1>\n<B>Ada Lind</B>\n\
         <A HREF=\"mailto:dev%40example.org\">ada at example.org</A><BR>\n\
         <I>Mon Jun  3 07:00:00 UTC 2024</I>\n<!--beginarticle-->\n<PRE>Too fast.\n\n{encoded}\
         </PRE>\n<!--endarticle-->\n</BODY></HTML>\n"
    );
    only_patch(parse_mail(page.as_bytes()).unwrap());
}
