//! Records back to mail: patches for `git am`, and mbox entries.

pub mod diff;

use std::fmt::Write;

use crate::{File, Kind, Record, Refusal, Revision, Status, Warning};

impl Record {
    /// The change as a mail that `git am` applies, with the real author and date.
    ///
    /// A diff that is incomplete or reconstructed is refused.
    pub fn to_patch(&self) -> Result<Vec<u8>, Refusal> {
        let files = self.exportable_files()?;
        let refuse = |reason: &str| Refusal(reason.into());
        let name = self
            .author
            .label()
            .ok_or_else(|| refuse("the mail names no author"))?;
        let date = self.date.ok_or_else(|| refuse("the mail gives no date"))?;
        // git needs an address; like git-svn, stand the login in for it.
        let address = self
            .author
            .email
            .as_deref()
            .or(self.author.login.as_deref())
            .unwrap_or("unknown");
        let address: String = address
            .chars()
            .filter(|c| !c.is_control() && !" <>\"()\\,".contains(*c))
            .collect();
        let hash = match &self.revision {
            Some(Revision::Hash(hash)) if hash.len() >= 40 => hash,
            _ => &"0".repeat(40),
        };
        let title = self.title.as_deref().unwrap_or("(no message)");
        let mut head = format!(
            "From {hash} Mon Sep 17 00:00:00 2001\nFrom: {} <{address}>\nDate: {}\nSubject: [PATCH] {}\n\
             MIME-Version: 1.0\nContent-Type: text/plain; charset=UTF-8\nContent-Transfer-Encoding: 8bit\n",
            display_name(name),
            date.rfc2822(),
            header_text(title),
        );
        let mut body = String::new();
        for line in self
            .message
            .lines()
            .skip(1)
            .skip_while(|line| line.trim().is_empty())
        {
            let indent = if misleads_git_am(line, body.is_empty()) {
                " "
            } else {
                ""
            };
            let _ = writeln!(body, "{indent}{line}");
        }
        let mut body = (body + "---\n").into_bytes();
        files
            .iter()
            .for_each(|file| diff::write_file(&mut body, file));
        // `git am` strips bare carriage returns, but keeps those that are encoded.
        if body.contains(&b'\r') {
            head = head.replace("Encoding: 8bit\n", "Encoding: quoted-printable\n");
            body = quoted_printable(&body);
        }
        Ok([head.as_bytes(), b"\n", &body, b"\n"].concat())
    }

    fn exportable_files(&self) -> Result<Vec<&File>, Refusal> {
        if self.kind == Kind::Mail {
            return Err(Refusal("it is a mail with no change of its own".into()));
        }
        if let Some(warning) = self.warnings.iter().find(|w| {
            matches!(
                w,
                Warning::SharedDiff | Warning::Truncated | Warning::StrayDiffLines
            )
        }) {
            return Err(Refusal(format!("incomplete: {warning}")));
        }
        for file in &self.files {
            let has_listed_files = || {
                self.files.iter().any(|inner| {
                    inner
                        .path
                        .strip_prefix(&file.path)
                        .is_some_and(|rest| rest.starts_with('/'))
                })
            };
            if let Some(reason) = obstacle(file).filter(|_| {
                !(file.directory && file.status == Status::Deleted && has_listed_files())
            }) {
                return Err(Refusal(format!("{}: {reason}", file.path)));
            }
        }
        let files: Vec<_> = self
            .files
            .iter()
            .filter(|file| diff::matters_to_git(file))
            .collect();
        if files.is_empty() {
            Err(Refusal("the mail shows no change to any file".into()))
        } else {
            Ok(files)
        }
    }

    /// Whether there is a change that git would track, even one that [`Record::to_patch`] refuses.
    ///
    /// False for a plain mail, and for a commit that touches only directories and properties.
    pub fn has_change_for_git(&self) -> bool {
        let matters = |file: &File| diff::matters_to_git(file) || obstacle(file).is_some();
        self.kind != Kind::Mail && (self.files.iter().any(matters) || !self.warnings.is_empty())
    }
}

fn obstacle(file: &File) -> Option<&'static str> {
    Some(match file {
        File {
            reconstructed: true,
            ..
        } => "the diff was reconstructed",
        File {
            incomplete: true, ..
        } => "the diff is incomplete",
        File { combined: true, .. } => "a merge's combined diff does not apply",
        File {
            binary: true,
            binary_patch: None,
            ..
        } => "the mail leaves out the binary content",
        File {
            directory: true,
            status: Status::Copied | Status::Deleted,
            ..
        } => "the mail does not list the directory's files",
        _ => return None,
    })
}

/// Lines that `git am` takes for the start of a patch or mail, or for the author.
fn misleads_git_am(line: &str, is_first: bool) -> bool {
    let starts = |prefixes: &[&str]| {
        prefixes.iter().any(|prefix| {
            line.get(..prefix.len())
                .is_some_and(|start| start.eq_ignore_ascii_case(prefix))
        })
    };
    line.trim_end() == "---"
        || starts(&["--- ", "diff -", "Index: "])
        || (line.starts_with("From ") && line.contains(':'))
        || (is_first && starts(&["From:", "Date:", "Subject:", "[PATCH]", ">From "]))
}

fn display_name(name: &str) -> String {
    let text = header_text(name);
    if text == name && !name.bytes().all(|b| b.is_ascii_alphanumeric() || b == b' ') {
        return format!("\"{}\"", name.replace('\\', "\\\\").replace('"', "\\\""));
    }
    text
}

/// Text that stays inside its header: RFC 2047 words unless it is plain ASCII.
fn header_text(text: &str) -> String {
    if text.bytes().all(|b| (b' '..=b'~').contains(&b)) && !text.contains("=?") {
        return text.into();
    }
    let mut words = vec![String::new()];
    for c in text.chars().map(|c| if c.is_control() { ' ' } else { c }) {
        if words.last().is_some_and(|word| word.len() > 48) {
            words.push(String::new());
        }
        let encoded = match c {
            c if c.is_ascii_alphanumeric() => c.to_string(),
            c => c
                .to_string()
                .bytes()
                .map(|byte| format!("={byte:02X}"))
                .collect(),
        };
        words
            .last_mut()
            .into_iter()
            .for_each(|word| word.push_str(&encoded));
    }
    words
        .iter()
        .map(|word| format!("=?UTF-8?q?{word}?="))
        .collect::<Vec<_>>()
        .join("\n ")
}

fn quoted_printable(body: &[u8]) -> Vec<u8> {
    let mut out = Vec::with_capacity(body.len());
    let mut column = 0;
    for (at, &byte) in body.iter().enumerate() {
        if byte != b'\n' && column > 72 {
            out.extend(b"=\n");
            column = 0;
        }
        let plain = match byte {
            b' ' | b'\t' => body.get(at + 1) != Some(&b'\n'),
            // A soft break must not leave "From " at the start of a line.
            b'F' => column > 0,
            _ => byte == b'\n' || (byte.is_ascii_graphic() && byte != b'='),
        };
        if plain {
            out.push(byte)
        } else {
            out.extend(format!("={byte:02X}").bytes())
        }
        column = if byte == b'\n' {
            0
        } else {
            column + if plain { 1 } else { 3 }
        };
    }
    out
}
