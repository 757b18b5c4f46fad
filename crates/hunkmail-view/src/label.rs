//! Short descriptions of records and files, so that the terminal and the site use the same words.

use hunkmail_parse::{Date, File, Kind, Person, Record, Revision, Status};
use hunkmail_query::{FIELDS, LineKind, MatchedLine, State};
use hunkmail_review::{Evidence, Ground, Posting, Thread, VersionName};
use hunkmail_sources::{BaseSource, SeriesBase};
use hunkmail_words::{count, first_few};

use crate::size::ChangeSize;

/// As many digits of a hash as Linux's commit messages give.
pub const SHORT_HASH_DIGITS: usize = 12;
/// A subject may announce any number of parts.
const MAX_NAMED_PARTS: usize = 20;

/// The title, or the subject in its place.
pub fn title(record: &Record) -> &str {
    record
        .title
        .as_deref()
        .or(record.subject.as_deref())
        .unwrap_or("(no title)")
}

/// The subject, for where a reply must not look like what it answers.
pub fn subject(record: &Record) -> &str {
    record.subject.as_deref().unwrap_or(title(record))
}

/// The committer, if that is known to be another than the author.
pub fn other_committer(record: &Record) -> Option<&Person> {
    let committer = &record.committer;
    (committer.label().is_some() && *committer != record.author).then_some(committer)
}

/// When it was committed, unless that is the author's date.
pub fn other_commit_date(record: &Record) -> Option<String> {
    let date = record.committed.filter(|_| record.committed != record.date);
    date.map(moment)
}

/// The author's shortest name.
pub fn author(record: &Record) -> &str {
    record.author.label().unwrap_or("(unknown)")
}

/// The day of the author's date. It is in UTC, as `date:` and the months of a chart are.
pub fn day(record: &Record) -> String {
    day_of(record.date)
}

/// The day on which the mail was sent.
pub fn day_sent(record: &Record) -> String {
    day_of(record.sent.or(record.date))
}

fn day_of(date: Option<Date>) -> String {
    match date.and_then(|date| Date::new(date.timestamp(), None, false)) {
        Some(date) => date.to_string().chars().take("YYYY-MM-DD".len()).collect(),
        None => "(no date)".into(),
    }
}

/// Who sent the mail, which need not be who wrote its patch.
pub fn sender(record: &Record) -> &str {
    let sender = &record.sender;
    if !record.is_from_review_tool() {
        return sender.label().unwrap_or(author(record));
    }
    // The tool's `From` may be its own or a list's. Only an account tells of another uploader.
    match &sender.login {
        Some(login) if !sender.is_bot() && sender.login != record.author.login => login,
        _ => author(record),
    }
}

/// A date for people: `2024-06-03 09:05:07 +02:00`.
pub fn moment(date: Date) -> String {
    let text = date.to_string().replace('T', " ");
    match text.split_at_checked("YYYY-MM-DD hh:mm:ss".len()) {
        Some((clock, zone)) if !zone.is_empty() => format!("{clock} {zone}"),
        _ => text,
    }
}

/// `r303052`, or a hash cut to `digits`.
pub fn revision(record: &Record, digits: usize) -> Option<String> {
    match &record.revision {
        Some(Revision::Number(number)) => Some(format!("r{number}")),
        Some(hash) => Some(hash.to_string().chars().take(digits).collect()),
        None => record.svn_revision.map(|number| format!("r{number}")),
    }
}

/// What the record is: `polly r303052`, `patch v2 3/7`, `mail`.
pub fn nature(record: &Record) -> String {
    if record.kind == Kind::Commit {
        let name = revision(record, SHORT_HASH_DIGITS).unwrap_or("commit".into());
        return match &record.project {
            Some(project) => format!("{project} {name}"),
            None => name,
        };
    }
    let Some(series) = record.series else {
        return record.kind.name().into();
    };
    let mut nature = if series.number == 0 {
        String::from("cover")
    } else if record.kind == Kind::Patch {
        String::from("patch")
    } else {
        // Its subject has a number, but it has no diff.
        return record.kind.name().into();
    };
    if series.version > 1 {
        nature += &format!(" v{}", series.version);
    }
    if series.total > 1 {
        nature += &format!(" {}/{}", series.number, series.total);
    }
    nature
}

/// As [`nature`], for a choice among records: also one without a project says where it is from.
pub fn nature_and_list(record: &Record) -> String {
    match (&record.project, &record.list) {
        (None, Some(list)) => format!("{} on {list}", nature(record)),
        _ => nature(record),
    }
}

/// What there is to say about a file besides its lines.
pub fn file_remarks(file: &File) -> Vec<String> {
    let mut remarks = Vec::new();
    if let Some(old_path) = &file.old_path {
        remarks.push(format!("{} from {old_path}", file.status.name()));
    } else if file.status != Status::Modified {
        remarks.push(file.status.name().into());
    }
    if let (Some(old), Some(new)) = (file.old_mode, file.new_mode)
        && old != new
    {
        remarks.push(format!("mode {old:o} to {new:o}"));
    }
    if file.directory {
        remarks.push("directory".into());
    }
    if file.binary {
        remarks.push("binary".into());
    }
    if file.properties.is_some() {
        remarks.push("properties changed".into());
    }
    if file.combined {
        remarks.push("merge, against the first parent".into());
    }
    if file.incomplete && file.hunks.is_empty() {
        remarks.push("diff not in the mail".into());
    } else if file.incomplete {
        remarks.push("incomplete".into());
    }
    if file.reconstructed {
        remarks.push("reconstructed".into());
    }
    remarks
}

/// git's last line of a diffstat.
pub fn totals(record: &Record) -> String {
    let files = count(record.files.len(), "file");
    let size = ChangeSize::of(&record.files);
    if size.is_unknown() {
        return format!("{files} changed, by an unknown number of lines");
    }
    format!(
        "{files} changed, {}{}(+), {}(-)",
        if size.is_partial { "at least " } else { "" },
        count(size.added, "insertion"),
        count(size.removed, "deletion")
    )
}

/// How long ago: `5h`, `12d`, `4mo`, `3y`.
pub fn age(seconds: i64) -> String {
    let hours = seconds.max(0) / 3600;
    match hours / 24 {
        0 => format!("{hours}h"),
        days @ 1..100 => format!("{days}d"),
        days @ 100..730 => format!("{}mo", days / 30),
        days => format!("{}y", days / 365),
    }
}

/// `v2: 3 patches with a cover letter, missing 2/3`.
pub fn posting(posting: &Posting) -> String {
    let (name, total) = (posting.name(), &posting.total);
    let patches = count(total, "patch");
    let cover = match posting.cover_letter() {
        Some(_) => " with a cover letter",
        None => "",
    };
    let mut label = format!("{name}: {patches}{cover}, ");
    if !posting.resent.is_empty() {
        label += &format!("{} sent again, ", parts(&posting.resent, *total));
    }
    if posting.is_complete() {
        return label + "complete";
    }
    label + "missing " + &parts(&posting.missing(), *total)
}

/// `v2 3/7`. A patch without a version is in no posting.
pub fn version(name: Option<VersionName>, patch: &Record) -> String {
    match (name, patch.series) {
        (Some(name), Some(part)) if part.total > 1 => {
            format!("{name} {}/{}", part.number, part.total)
        }
        (Some(name), _) => name.to_string(),
        (None, _) => "a diff in a reply".into(),
    }
}

/// As [`posting`], and behind that how much of it was applied.
pub fn posting_in(thread: &Thread, version: &Posting) -> String {
    let standings = version
        .patches()
        .filter_map(|at| thread.records[at].standing);
    match standings.filter(|standing| standing.is_applied).count() {
        0 => posting(version),
        all if all == version.total as usize => format!("{}, applied", posting(version)),
        some => format!("{}, {some} applied", posting(version)),
    }
}

/// `2/7, 5/7`.
fn parts(numbers: &[u32], total: u32) -> String {
    let named = numbers.iter().map(|number| format!("{number}/{total}"));
    first_few(named, MAX_NAMED_PARTS)
}

/// The names of the states that a patch is in.
pub fn states(record: &Record) -> Vec<&'static str> {
    let standing = record.standing.unwrap_or_default();
    State::all_of(standing).map(State::name).collect()
}

/// `ID TITLE (patch v2 3/7)`.
pub fn reference(record: &Record) -> String {
    format!("{} {} ({})", record.id, title(record), nature(record))
}

/// What a piece of evidence is to the record that has it.
pub fn evidence_name(record: &Record, evidence: &Evidence) -> &'static str {
    match evidence.ground.state() {
        _ if record.kind == Kind::Commit => "Posted",
        State::Applied => "Applied",
        _ => "Superseded",
    }
}

/// The record that shows a state, and how it does.
pub fn evidence(evidence: &Evidence) -> String {
    format!(
        "{}, {}",
        reference(&evidence.record),
        ground(&evidence.ground)
    )
}

/// How the record shows the state.
pub fn ground(ground: &Ground) -> &'static str {
    match ground {
        Ground::LaterVersion => "in a later version",
        Ground::SentAgain => "sent outside the series",
        Ground::PatchId => "with the same patch id",
        Ground::Link => "by the commit's link",
        Ground::Review => "as the commit names the review",
        Ground::Title => "with the same title",
        Ground::Likeness => "with a like diff",
        Ground::Reply => "a reply that says so",
    }
}

/// Whether a version applies at its base, and why that commit is taken for it.
pub fn base(version: &Posting, base: &SeriesBase) -> String {
    let name = version.name();
    let reason = match base.source {
        BaseSource::Stated => "its base-commit",
        BaseSource::Blobs => "a commit with the files that it was made from",
        BaseSource::Date => "the branch near its date",
    };
    match base.applies {
        Some(true) => format!("{name} applies at {reason}"),
        Some(false) => format!(
            "{name} applies neither at this, {reason}, nor at any other commit that was tried"
        ),
        None => format!("{name} could not be tried at {reason}, which no indexed repository has"),
    }
}

/// The table of fields as help, a line for each.
pub fn query_fields() -> String {
    let mut help = String::new();
    for field in FIELDS {
        let name = format!("{}:", field.name);
        help += &format!("  {name:<12} {}", field.help());
        if !field.aliases.is_empty() {
            help += &format!(" [{}:]", field.aliases.join(": "));
        }
        help.push('\n');
    }
    help
}

/// The path of a matching line, or `message`.
pub fn location<'a>(place: &MatchedLine<'a>) -> &'a str {
    place.file.map_or("message", |file| &file.path)
}

/// Why a path has no history.
pub fn no_history(path: &str, repository: Option<&str>) -> String {
    match repository {
        Some(name) => format!("no mailed commit changes {path} in a repository named {name}"),
        None => format!("no mailed commit changes {path}"),
    }
}

/// What stands before a matching line, as in a diff.
pub fn marker(side: LineKind) -> char {
    match side {
        LineKind::Added => '+',
        LineKind::Removed => '-',
        LineKind::Function => '@',
        LineKind::Context | LineKind::Message => ' ',
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_age_has_the_unit_that_suits_it() {
        for (hours, want) in [
            (-5, "0h"),
            (23, "23h"),
            (49, "2d"),
            (24 * 120, "4mo"),
            (24 * 800, "2y"),
        ] {
            assert_eq!(age(hours * 3600), want);
        }
    }

    #[test]
    fn a_day_is_the_one_under_which_a_query_finds_the_record() {
        for (date, want) in [
            ("2021-03-01 00:30:00 +0100", "2021-02-28"),
            ("2021-12-31 20:00:00 -0800", "2022-01-01"),
            ("2021-03-01", "2021-03-01"),
        ] {
            assert_eq!(day_of(Date::parse(date)), want);
        }
    }
}
