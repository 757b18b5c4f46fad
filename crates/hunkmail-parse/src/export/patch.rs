//! Writes a record as the mail that `git format-patch` would have made of it.

use crate::error::Refusal;
use crate::export::{diff, encode, refusal};
use crate::field::person::Person;
use crate::record::{File, Kind, Record, Revision};
use crate::text::starts_with_any_ignoring_case;

const NO_COMMIT: &str = "0000000000000000000000000000000000000000";

impl Record {
    /// The change as a mail that `git am` applies, with the real author and date.
    ///
    /// A change is refused if it has a [defect](Record::defects), or may lack files.
    pub fn to_patch(&self) -> Result<Vec<u8>, Refusal> {
        let files = refusal::exportable_files(self)?;
        refusal::require_authors_text(self, &files)?;
        self.write_patch(&files)
    }

    /// Like [`Record::to_patch`], but also with text that is only in doubt. What an archive may have
    /// changed gets its likeliest spelling. The result can be wrong.
    pub fn to_guessed_patch(&self) -> Result<Vec<u8>, Refusal> {
        let record = self.with_likely_at_signs();
        record.write_patch(&refusal::exportable_files(&record)?)
    }

    fn write_patch(&self, files: &[&File]) -> Result<Vec<u8>, Refusal> {
        let Some(name) = self.author.label() else {
            return Err(Refusal::new("the mail names no author"));
        };
        let Some(date) = self.date else {
            return Err(Refusal::new("the mail gives no date"));
        };

        let mut body = message_body(&self.message).into_bytes();
        body.extend(b"---\n");
        for file in files {
            diff::write_file(&mut body, file);
        }
        let mut transfer_encoding = "8bit";
        // `git am` strips bare carriage returns, but keeps those that are encoded.
        if body.contains(&b'\r') {
            transfer_encoding = "quoted-printable";
            body = encode::quoted_printable(&body);
        }

        let commit = match &self.revision {
            Some(Revision::Hash(hash)) if hash.len() >= NO_COMMIT.len() => hash,
            _ => NO_COMMIT,
        };
        let name = encode::display_name(name);
        let address = address(&self.author);
        let date = date.rfc2822();
        let title = encode::header_text(self.title.as_deref().unwrap_or("(no message)"));
        let tag = tag(self);
        let message_id = message_id_header(self);
        let headers = format!(
            "From {commit} Mon Sep 17 00:00:00 2001\n\
             From: {name} <{address}>\n\
             Date: {date}\n\
             Subject: {tag} {title}\n\
             {message_id}\
             MIME-Version: 1.0\n\
             Content-Type: text/plain; charset=UTF-8\n\
             Content-Transfer-Encoding: {transfer_encoding}\n"
        );
        Ok([headers.as_bytes(), b"\n", &body, b"\n"].concat())
    }
}

/// `[PATCH v2 03/11]`, as git writes it.
fn tag(record: &Record) -> String {
    let mut tag = String::from("[PATCH");
    if let Some(series) = record.series {
        if series.version > 1 {
            tag += &format!(" v{}", series.version);
        }
        if series.total > 1 {
            let width = series.total.to_string().len();
            tag += &format!(" {:0width$}/{}", series.number, series.total);
        }
    }
    tag + "]"
}

/// `git am --message-id` notes it in the commit. That of a notice would name no patch.
fn message_id_header(record: &Record) -> String {
    let is_sound = |id: &str| !id.contains(|c: char| c.is_control() || " <>".contains(c));
    match &record.message_id {
        Some(id) if record.kind == Kind::Patch && is_sound(id) => format!("Message-ID: <{id}>\n"),
        _ => String::new(),
    }
}

/// git needs an address; like git-svn, stand the login in for it.
fn address(author: &Person) -> String {
    let address = author.handle().unwrap_or("unknown");
    address.replace(|c: char| c.is_control() || " <>\"()\\,".contains(c), "")
}

/// The message below its title. A space disarms each line that `git am` would misread.
fn message_body(message: &str) -> String {
    let mut body = String::new();
    for line in message.lines().skip(1) {
        let is_first = body.is_empty();
        if is_first && line.trim().is_empty() {
            continue;
        }
        if looks_like_patch_or_mail(line) || (is_first && looks_like_header(line)) {
            body.push(' ');
        }
        body.push_str(line);
        body.push('\n');
    }
    body
}

/// A line at which `git am` would end the message.
fn looks_like_patch_or_mail(line: &str) -> bool {
    line.trim_end() == "---"
        || starts_with_any_ignoring_case(line.as_bytes(), &["--- ", "diff -", "Index: "])
        || (line.starts_with("From ") && line.contains(':'))
}

/// A first line that `git am` would take for the real author, date or title.
fn looks_like_header(line: &str) -> bool {
    starts_with_any_ignoring_case(
        line.as_bytes(),
        &["From:", "Date:", "Subject:", "[PATCH]", ">From "],
    )
}

#[cfg(test)]
mod tests {
    use super::message_body;

    #[test]
    fn lines_that_git_am_would_misread_are_indented() {
        for (message, expected) in [
            ("Title", ""),
            ("Title\n\n\nWhy.\n\nHow.", "Why.\n\nHow.\n"),
            ("Title\n\nWhy.\n---\nMore.", "Why.\n ---\nMore.\n"),
            ("Title\n\nWhy.\ndiff -u a b", "Why.\n diff -u a b\n"),
            ("Title\n\nfrom: Bo\nFrom: Cy", " from: Bo\nFrom: Cy\n"),
            ("Title\n\nFrom 9:00\nFrom here", " From 9:00\nFrom here\n"),
        ] {
            assert_eq!(message_body(message), expected, "{message:?}");
        }
    }
}
