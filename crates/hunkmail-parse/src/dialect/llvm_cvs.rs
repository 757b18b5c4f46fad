//! LLVM's CVS hook: `Changes in directory`, a line for each file, then the log and the diff
//! between lines of `---`. The mail is sent by the committer as the commit is made.

use super::{common, cvs};
use crate::diff::{self, Style};
use crate::mail::{Envelope, footer};
use crate::text::{self, Line};
use crate::{File, Record, Status};

const FOLDER: &str = "Changes in directory ";

pub fn read(envelope: &Envelope, lines: &[Line]) -> Option<Vec<Record>> {
    let first_folder = lines[0].after(FOLDER)?;
    let (lists, rest) = text::split_before(lines, |line| line.value("Log message").is_some());
    let (log, changes) = text::split_before(rest.get(1..)?, |line| {
        line.value("Diffs of the changes").is_some()
    });
    let log = footer::above_list_footer(log);
    let log = log
        .split_last()
        .filter(|(last, _)| last.trim_end() == "---")
        .map_or(log, |(_, log)| log);

    let mut record = common::commit(None);
    record.author = envelope.writer();
    (record.date, record.committed) = (envelope.sent(), envelope.sent());
    record.project = first_folder.split(['/', ':']).next().map(String::from);
    record.message = text::prose(log);
    diff::parse(changes, Style::Cvs).into_record(&mut record, listed_files(lists));
    Some(vec![record])
}

fn listed_files(lines: &[Line]) -> Vec<File> {
    let marks = [
        (" updated: ", Status::Modified),
        (" added (r", Status::Added),
        (" (r", Status::Deleted),
    ];
    let mut files = Vec::new();
    let mut folder = "";
    for line in lines {
        if let Some(name) = line.after(FOLDER) {
            folder = name.trim_end().trim_end_matches(':');
        } else if let Some((at, status)) = marks
            .iter()
            .find_map(|(mark, status)| Some((line.find(mark)?, *status)))
        {
            files.push(File::listed(&cvs::join(folder, &line[..at]), status));
        }
    }
    files
}
