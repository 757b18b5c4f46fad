//! The syntax of git-fast-import(1). Text from mail is always counted or quoted, so it cannot end
//! a command or begin one.

use std::fmt;
use std::io::{self, Write};

use hunkmail_parse::Date;

/// git refuses a zone further from UTC.
const LARGEST_OFFSET: i32 = 14 * 3600;

/// What the stream calls an object.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum ObjectMark {
    Blob(usize),
    Commit(usize),
}

impl fmt::Display for ObjectMark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            ObjectMark::Blob(number) => write!(f, ":{}", 2 * number + 1),
            ObjectMark::Commit(number) => write!(f, ":{}", 2 * number + 2),
        }
    }
}

/// Who did something, and when.
pub struct GitSignature {
    pub name: String,
    pub address: String,
    /// git must have a date. Its own sign for none is the start of 1970.
    pub date: Option<Date>,
}

impl fmt::Display for GitSignature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let plain = |text: &str| text.replace(|c: char| c.is_control() || c == '<' || c == '>', "");
        let (name, address) = (plain(&self.name), plain(&self.address));
        let seconds = self.date.map_or(0, Date::timestamp).max(0);
        let offset = self.date.and_then(Date::offset);
        let offset = offset
            .filter(|offset| offset.abs() <= LARGEST_OFFSET)
            .unwrap_or(0);
        let sign = if offset < 0 { '-' } else { '+' };
        let (hours, minutes) = (offset.abs() / 3600, offset.abs() / 60 % 60);
        write!(
            f,
            "{} <{address}> {seconds} {sign}{hours:02}{minutes:02}",
            name.trim()
        )
    }
}

pub struct CommitHeader<'a> {
    pub reference: &'a str,
    pub mark: ObjectMark,
    pub author: &'a GitSignature,
    pub committer: &'a GitSignature,
    pub message: &'a str,
    /// The one whose tree is changed. Without it, the tree starts empty.
    pub parent: Option<ObjectMark>,
    pub merged: &'a [ObjectMark],
}

pub struct FastImport<'w> {
    sink: &'w mut dyn Write,
}

impl<'w> FastImport<'w> {
    pub fn begin(sink: &'w mut dyn Write) -> io::Result<FastImport<'w>> {
        sink.write_all(b"feature done\n")?;
        Ok(FastImport { sink })
    }

    pub fn blob(&mut self, mark: ObjectMark, bytes: &[u8]) -> io::Result<()> {
        writeln!(self.sink, "blob\nmark {mark}")?;
        self.data(bytes)
    }

    pub fn commit(&mut self, header: &CommitHeader) -> io::Result<()> {
        let CommitHeader {
            reference,
            mark,
            author,
            committer,
            ..
        } = header;
        if header.parent.is_none() {
            writeln!(self.sink, "reset {reference}")?;
        }
        writeln!(self.sink, "commit {reference}\nmark {mark}")?;
        writeln!(self.sink, "author {author}\ncommitter {committer}")?;
        self.data(header.message.replace('\0', "").as_bytes())?;
        if let Some(parent) = header.parent {
            writeln!(self.sink, "from {parent}")?;
        }
        for merged in header.merged {
            writeln!(self.sink, "merge {merged}")?;
        }
        Ok(())
    }

    pub fn put(&mut self, path: &str, mode: u32, blob: ObjectMark) -> io::Result<()> {
        writeln!(self.sink, "M {mode:o} {blob} {}", QuotedPath(path))
    }

    pub fn delete(&mut self, path: &str) -> io::Result<()> {
        writeln!(self.sink, "D {}", QuotedPath(path))
    }

    pub fn set_reference(&mut self, reference: &str, commit: ObjectMark) -> io::Result<()> {
        writeln!(self.sink, "reset {reference}\nfrom {commit}")
    }

    pub fn end(self) -> io::Result<()> {
        self.sink.write_all(b"done\n")
    }

    fn data(&mut self, bytes: &[u8]) -> io::Result<()> {
        writeln!(self.sink, "data {}", bytes.len())?;
        self.sink.write_all(bytes)?;
        self.sink.write_all(b"\n")
    }
}

/// A path as a C string.
struct QuotedPath<'a>(&'a str);

impl fmt::Display for QuotedPath<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let needs_escape = |c: char| c.is_ascii_control() || c == '"' || c == '\\';
        f.write_str("\"")?;
        let mut rest = self.0;
        while let Some(at) = rest.find(needs_escape) {
            write!(f, "{}\\{:03o}", &rest[..at], rest.as_bytes()[at])?;
            rest = &rest[at + 1..];
        }
        write!(f, "{rest}\"")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_from_mail_stays_on_its_line() {
        assert_eq!(
            QuotedPath("å \"b\"\\\nreset").to_string(),
            r#""å \042b\042\134\012reset""#
        );
        let signature = GitSignature {
            name: "Ada <x>\ndone".into(),
            address: "a>@example.org".into(),
            date: Date::parse("2024-06-03 09:00:00 -0330"),
        };
        assert_eq!(
            signature.to_string(),
            "Ada xdone <a@example.org> 1717417800 -0330"
        );
    }
}
