//! A record's header and message.

use hunkmail_history::Link;
use hunkmail_parse::{Kind, Record};
use hunkmail_query::Query;
use hunkmail_view::{label, marked_spans};

use crate::terminal::{Look, Theme};

pub fn header(theme: &Theme, record: &Record, links: &[Link]) -> String {
    let mut out = String::new();
    let name = match (record.kind, label::revision(record, usize::MAX)) {
        (Kind::Commit, Some(revision)) => format!("commit {revision}"),
        (Kind::Commit, None) => "commit".into(),
        _ => label::nature(record),
    };
    theme.push_line(&mut out, Look::Id, name);
    let mut field = |key: &str, look, value: Option<String>| {
        if let Some(value) = value.filter(|value| !value.is_empty()) {
            theme.push(&mut out, Look::Faint, format!("{:<12} ", format!("{key}:")));
            theme.push_line(&mut out, look, value);
        }
    };
    let twin = record
        .svn_revision
        .map(|number| format!("r{number}"))
        .filter(|twin| Some(twin) != label::revision(record, 0).as_ref());
    field("Id", Look::Plain, Some(record.id.to_string()));
    field("Subversion", Look::Plain, twin);
    field("Author", Look::Person, Some(record.author.to_string()));
    field("Date", Look::Plain, record.date.map(label::moment));
    field(
        "Committer",
        Look::Plain,
        (record.committer != record.author).then(|| record.committer.to_string()),
    );
    field(
        "Committed",
        Look::Plain,
        record
            .committed
            .filter(|date| Some(*date) != record.date)
            .map(label::moment),
    );
    field("Project", Look::Plain, record.project.clone());
    field("List", Look::Plain, Some(record.lists().join(", ")));
    field(
        "Message-ID",
        Look::Plain,
        record.message_id.as_ref().map(|id| format!("<{id}>")),
    );
    field("Web", Look::Plain, record.url.clone());
    for Link {
        relationship,
        record,
    } in links
    {
        field(
            relationship
                .label()
                .trim_end_matches(" version")
                .trim_end_matches(" change"),
            Look::Plain,
            Some(format!(
                "{} {} ({})",
                record.id,
                label::title(record),
                label::nature(record)
            )),
        );
    }
    record
        .warnings
        .iter()
        .for_each(|warning| field("Warning", Look::Warning, Some(warning.to_string())));
    out
}

pub fn message(theme: &Theme, record: &Record, query: Option<&Query>) -> String {
    let mut out = String::new();
    let mut push = |look, line: &str| {
        let marks = query
            .map(|query| query.marks_in_prose(line))
            .unwrap_or_default();
        out.push_str(if line.is_empty() { "" } else { "    " });
        theme.push_spans(
            &mut out,
            if line.starts_with('>') {
                Look::Faint
            } else {
                look
            },
            &marked_spans(line, &marks),
        );
        out.push('\n');
    };
    let title = label::title(record);
    let mut lines = record.message.lines().peekable();
    let is_first_line = lines.next_if(|first| first.trim() == title).is_some();
    push(Look::Plain, "");
    push(Look::Title, title);
    if !is_first_line && lines.peek().is_some() {
        push(Look::Plain, "");
    }
    lines.for_each(|line| push(Look::Plain, line));
    if !record.notes.is_empty() {
        ["", "---"]
            .into_iter()
            .chain(record.notes.lines())
            .for_each(|line| push(Look::Faint, line));
    }
    out
}
