//! Joins the containers of `hunkmail-sources` to the reader: from a path, or from a mail as it is
//! stored, to records that know where they were found.

use std::ops::ControlFlow;
use std::panic::catch_unwind;
use std::path::Path;

use hunkmail_sources::pipermail::attachment_links;
use hunkmail_sources::{GitRepository, Input, Position, RawCommit, RawMail, mbox};

use crate::error::Error;
use crate::mail::envelope::list_name;
use crate::reader::{self, ParsedInput};
use crate::record::{Record, Source};

/// Reads a file, folder, public-inbox or git repository, and hands over each record in order.
///
/// A file or mail that cannot be read is handed over as an error, and the reading goes on
/// until `each` breaks. Mail that a client marked as deleted is left out.
pub fn read_path(path: &Path, mut each: impl FnMut(Result<Record, Error>) -> ControlFlow<()>) {
    for input in hunkmail_sources::inputs(path) {
        let flow = match input {
            Ok(input) => read_input(&input, &mut each),
            Err(error) => each(Err(Error::from_container(error))),
        };
        if flow.is_break() {
            return;
        }
    }
}

type Receiver<'a> = dyn FnMut(Result<Record, Error>) -> ControlFlow<()> + 'a;

fn read_input(input: &Input, each: &mut Receiver) -> ControlFlow<()> {
    let mut flow = ControlFlow::Continue(());
    let outcome = input.read(&mut |mail| {
        flow = match mail {
            Ok(mail) if mail.is_deleted() => ControlFlow::Continue(()),
            Ok(mail) => read_raw_mail(mail, each),
            Err(error) => each(Err(Error::from_container(error))),
        };
        flow
    });
    match outcome {
        Ok(()) => flow,
        Err(error) => each(Err(Error::from_container(error))),
    }
}

fn read_raw_mail(mail: RawMail, each: &mut Receiver) -> ControlFlow<()> {
    let source = Source {
        path: mail.place.path,
        member: mail.place.member,
        offset: mail.place.offset,
        list: mail.list,
        ..Source::default()
    };
    let parsed = parse_mail_at(&mail.bytes, &source);
    // A mail may be large, and the receiver has no use for its bytes.
    drop(mail.bytes);
    let records = match parsed {
        Ok(records) => records,
        Err(error) => return each(Err(error)),
    };
    for record in records {
        each(Ok(record))?;
    }
    ControlFlow::Continue(())
}

/// Reads one mail as its container holds it, as [`read_path`] does with each mail that it finds.
///
/// Unlike [`parse_mail`](crate::parse_mail), it undoes a mailbox's `>From ` escapes, gives each
/// record the path, member and offset of `source`, and names that place in an error. If `source`
/// has a list's address, such as `lamp@example.org`, that is the records' list.
///
/// If the path is a month or a page of a pipermail archive, the attachments that pipermail took out
/// of the mail are read from that archive's `attachments` folder.
pub fn parse_mail_at(bytes: &[u8], source: &Source) -> Result<Vec<Record>, Error> {
    // A last defence: a library's panic on one mail must not stop a whole archive.
    let mut reading = match catch_unwind(|| read_stored(bytes, source)) {
        Ok(Ok(reading)) => reading,
        Ok(Err(error)) => return Err(locate(error, source)),
        Err(_panic) => {
            let error = Error::Malformed("it crashed the parser".into());
            return Err(locate(error, source));
        }
    };
    let list = source.list.as_deref().and_then(list_name);
    for record in &mut reading.records {
        if list.is_some() {
            record.list.clone_from(&list);
        }
        record.sources = vec![Source {
            web_page: reading.is_web_page,
            list: record.list.clone(),
            ..source.clone()
        }];
    }
    Ok(reading.records)
}

fn read_stored(bytes: &[u8], source: &Source) -> Result<ParsedInput, Error> {
    let member = source.member.as_deref().unwrap_or_default();
    let Some(commit) = RawCommit::recognise(bytes, member) else {
        return read_with_attachments(&mbox::unescape(bytes), source);
    };
    let mut reading = reader::read_commit(bytes)?;
    for record in &mut reading.records {
        record.project = Some(GitRepository::name_at(&source.path));
        record.branch = commit.branch.map(String::from);
    }
    Ok(reading)
}

fn read_with_attachments(bytes: &[u8], source: &Source) -> Result<ParsedInput, Error> {
    let is_in_file = source.member.is_none() && source.path.parent().is_some();
    // An attachment that is past a limit must not cost the mail, which then says that it is missing.
    if is_in_file
        && attachment_links(bytes).next().is_some()
        && let Ok(reading) = reader::read(bytes, Some(&source.path))
    {
        return Ok(reading);
    }
    reader::read(bytes, None)
}

/// A limit holds for one mail, so it names even a mail at the very start of its file.
fn locate(error: Error, source: &Source) -> Error {
    let names_mail = source.offset > 0 || matches!(error, Error::Limit { .. });
    let position = Position {
        member: source.member.clone(),
        offset: names_mail.then_some(source.offset),
    };
    error.at(source.path.clone(), &position)
}
