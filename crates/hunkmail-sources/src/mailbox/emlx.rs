//! Apple Mail's file for one mail: its length, the mail, and a property list with its flags.
//!
//! In `Messages/42.partial.emlx` the attachments are empty. Their content is in
//! `Attachments/42/PART/NAME`, where `PART` is a number as IMAP counts parts, such as `2.1`.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use data_encoding::BASE64_MIME;
use mailparse::{MailHeaderMap, ParsedMail};
use memchr::{memchr, memmem};

use crate::buffer::read_bounded;
use crate::limits::MAX_MAIL_BYTES;
use crate::sniff::{starts_with_header, trim_start};

/// The length is padded with spaces to this width.
const LENGTH_BYTES: usize = 10;
const LIST_OPENING: &[u8] = b"<?xml";
const LIST_CLOSING: &[u8] = b"</plist>";
/// The white space above the property list, and its opening, fit in this.
const MAX_GAP_BYTES: usize = 64;
const DELETED: u64 = 0b10;
/// Marks a part whose content is kept apart.
const LENGTH_HEADER: &str = "X-Apple-Content-Length";

/// The parts of an `.emlx` file.
pub struct Emlx<'a> {
    pub mail: &'a [u8],
    properties: &'a [u8],
}

impl<'a> Emlx<'a> {
    /// `None` for any other file.
    pub fn parse(file: &'a [u8]) -> Option<Emlx<'a>> {
        let EmlxOpening { length, rest } = EmlxOpening::of(file)?;
        if let Some(length) = length {
            let (mail, properties) = rest.split_at(length);
            return Some(Emlx { mail, properties });
        }
        let has_list = rest.trim_ascii_end().ends_with(LIST_CLOSING);
        let (mail, properties) = match memmem::rfind(rest, LIST_OPENING) {
            Some(start) if has_list => rest.split_at(start),
            _ => (rest, &b""[..]),
        };
        Some(Emlx { mail, properties })
    }

    pub fn is_deleted(&self) -> bool {
        self.flags().is_some_and(|flags| flags & DELETED != 0)
    }

    fn flags(&self) -> Option<u64> {
        let properties = str::from_utf8(self.properties).ok()?;
        let (_, value) = properties.split_once("<key>flags</key>")?;
        let (number, _) = value
            .trim_start()
            .strip_prefix("<integer>")?
            .split_once('<')?;
        number.parse().ok()
    }
}

/// What the first line of an `.emlx` file says.
struct EmlxOpening<'a> {
    /// That of the mail, if the property list does begin there.
    length: Option<usize>,
    /// All below the line.
    rest: &'a [u8],
}

impl<'a> EmlxOpening<'a> {
    fn of(file: &'a [u8]) -> Option<EmlxOpening<'a>> {
        let end = memchr(b'\n', &file[..file.len().min(LENGTH_BYTES + 2)])?;
        let first_line = str::from_utf8(&file[..end]).ok()?;
        let length: usize = first_line.trim_end().parse().ok()?;
        let rest = &file[end + 1..];
        let below_mail = rest.get(length..).unwrap_or_default();
        let gap = &below_mail[..below_mail.len().min(MAX_GAP_BYTES)];
        let fits = gap.trim_ascii_start().starts_with(LIST_OPENING);
        // If the file was cut short or saved with other line ends, only the padding tells.
        let is_emlx = starts_with_header(rest) && (fits || first_line.len() >= LENGTH_BYTES);
        let length = fits.then_some(length);
        is_emlx.then_some(EmlxOpening { length, rest })
    }
}

/// The length of the `.emlx` file at the top, if more was joined to it.
pub fn length_of_first(files: &[u8]) -> Option<usize> {
    let EmlxOpening { length, rest } = EmlxOpening::of(trim_start(files))?;
    let rest = &rest[length.unwrap_or(0)..];
    for closing in memmem::find_iter(rest, LIST_CLOSING) {
        let next = rest[closing + LIST_CLOSING.len()..].trim_ascii_start();
        // Without a length to go by, the list may be one that the mail shows.
        if !next.is_empty() && (length.is_some() || EmlxOpening::of(trim_start(next)).is_some()) {
            return Some(files.len() - next.len());
        }
    }
    None
}

/// Whether the files in this folder are read as parts of the mails beside it.
pub fn is_attachments_folder(folder: &Path) -> bool {
    folder.ends_with("Attachments") && folder.with_file_name("Messages").is_dir()
}

/// The file as it would be with the attachments that are on disk. `None` if it lacks none.
pub fn with_attachments(path: &Path, file: &[u8]) -> Option<Vec<u8>> {
    let number = path.file_name()?.to_str()?.strip_suffix(".partial.emlx")?;
    let folder = path.parent()?.join("../Attachments").join(number);
    let emlx = Emlx::parse(file)?;
    let tree = mailparse::parse_mail(emlx.mail).ok()?;
    let mut empty_parts = Vec::new();
    find_empty_parts(&tree, "", &mut empty_parts);

    let mut mail = Vec::new();
    let mut copied = 0;
    for EmptyPart { number, part } in empty_parts {
        let room = MAX_MAIL_BYTES.saturating_sub(mail.len());
        // What Mail has not downloaded stays empty, and the parser reports it.
        let Some(content) = read_only_file(&folder.join(number), room) else {
            continue;
        };
        let start = part.raw_bytes.as_ptr().addr() - emlx.mail.as_ptr().addr();
        mail.extend(&emlx.mail[copied..start]);
        push_filled_part(&mut mail, part, &content);
        copied = start + part.raw_bytes.len();
    }
    if copied == 0 {
        return None;
    }
    mail.extend(&emlx.mail[copied..]);
    let length = format!("{:<LENGTH_BYTES$}\n", mail.len());
    Some([length.as_bytes(), &mail, emlx.properties].concat())
}

struct EmptyPart<'t, 'a> {
    number: String,
    part: &'t ParsedMail<'a>,
}

/// `prefix` is the number of `multipart`, and a dot.
fn find_empty_parts<'t, 'a>(
    multipart: &'t ParsedMail<'a>,
    prefix: &str,
    found: &mut Vec<EmptyPart<'t, 'a>>,
) {
    for (at, part) in multipart.subparts.iter().enumerate() {
        let number = format!("{prefix}{}", at + 1);
        if !part.subparts.is_empty() {
            find_empty_parts(part, &format!("{number}."), found);
        } else if part.headers.get_first_header(LENGTH_HEADER).is_some() {
            found.push(EmptyPart { number, part });
        }
    }
}

fn read_only_file(folder: &Path, limit: usize) -> Option<Vec<u8>> {
    let mut files: Vec<PathBuf> = Vec::new();
    for entry in fs::read_dir(folder).ok()?.flatten() {
        if entry.path().is_file() && entry.file_name() != ".DS_Store" {
            files.push(entry.path());
        }
    }
    let [file] = &files[..] else {
        return None;
    };
    read_bounded(File::open(file).ok()?, limit).ok()
}

/// The file on disk is decoded, whatever encoding the part's headers name.
fn push_filled_part(mail: &mut Vec<u8>, part: &ParsedMail, content: &[u8]) {
    for header in &part.headers {
        let name = header.get_key_ref();
        if !name.eq_ignore_ascii_case(LENGTH_HEADER)
            && !name.eq_ignore_ascii_case("Content-Transfer-Encoding")
        {
            mail.extend([header.get_key_raw(), b": ", header.get_value_raw(), b"\n"].concat());
        }
    }
    mail.extend(b"Content-Transfer-Encoding: base64\n\n");
    mail.extend(BASE64_MIME.encode(content).replace('\r', "").as_bytes());
}

#[cfg(test)]
mod tests {
    use super::Emlx;

    #[test]
    fn the_mail_lies_between_its_length_and_the_property_list() {
        const LIST: &str = "<?xml?>\n<plist></plist>\n";
        for (file, expected) in [
            ("11        \nTo: bo\n\nHi\nLIST", Some("To: bo\n\nHi\n")),
            ("10\nTo: bo\n\nHiLIST", Some("To: bo\n\nHi")),
            (
                "9         \r\nTo: bo\r\n\r\na\r\nLIST",
                Some("To: bo\r\n\r\na\r\n"),
            ),
            ("900       \nTo: bo\n\nH", Some("To: bo\n\nH")),
            ("2024\nTo: bo\n\nLIST", None),
            ("3         \nHi\nLIST", None),
        ] {
            let file = file.replace("LIST", LIST);
            let mail = Emlx::parse(file.as_bytes()).map(|emlx| emlx.mail);
            assert_eq!(mail, expected.map(str::as_bytes), "{file:?}");
        }
    }
}
