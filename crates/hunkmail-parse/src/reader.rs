//! The driver: from the bytes of one mail or saved page to its records.
//!
//! This module decides which texts a mail holds (body, attachments, forwarded and digested
//! mails) and how their records fit together. What each text means is for the dialects.

use std::borrow::Cow;
use std::path::Path;

use encoding_rs::Encoding;
use hunkmail_sources::sniff::{is_binary, is_mail, trim_start};
use hunkmail_sources::{MAX_MAIL_BYTES, NO_DIFF};

use crate::budget::{Budget, MAX_COMMITS, MAX_ITEMS};
use crate::charset;
use crate::diff::Diff;
use crate::error::Error;
use crate::left_encoded::{self, Finding};
use crate::mail::envelope::Envelope;
use crate::mail::html::{self, Page};
use crate::mail::mime::Mail;
use crate::mail::part::Role;
use crate::mail::restore::restore;
use crate::mail::{colour, embedded, footer, headers, joined, mime, wrapper};
use crate::page::article::{Article, End};
use crate::page::mend::{self, Saved};
use crate::page::{cut, dump, frame, pipermail};
use crate::record::{File, Kind, Record, Status, Warning};
use crate::text::{self, Line, Text};
use crate::{dialect, diff, identity, log, trailers};

/// What one mail or saved page gave.
pub struct Reading {
    pub records: Vec<Record>,
    pub is_web_page: bool,
}

/// Attachments that an archive took out of the mail are looked for beside `file`.
pub fn read(bytes: &[u8], file: Option<&Path>) -> Result<Reading, Error> {
    if bytes.len() > MAX_MAIL_BYTES {
        return Err(Error::too_large());
    }
    // Undo what an editor may have done in saving the file.
    let bytes = without_utf_16(bytes);
    let bytes = text::unix_lines(trim_start(&bytes));
    if has_only_carriage_returns(&bytes) {
        return Err(Error::NotMail(
            "its lines end with CR alone; save it with LF or CRLF",
        ));
    }

    let budget = &Budget::new(bytes.len())?;
    let is_web_page = html::is_html(&bytes);
    let read = if is_web_page {
        read_html_page(&bytes, file, budget)
    } else if let Some(log) = log::read(&bytes, budget).transpose() {
        log
    } else if let Some(start) = headers::mail_start(&bytes)
        && !frame::shows_headers(&bytes, start)
    {
        read_joined_mails(&bytes[start..], file, budget)
    } else {
        read_bare_text(&bytes, budget)
    };
    conclude(read, is_web_page, budget)
}

/// Reads a commit from a repository. git has just printed it, so there is no damage to undo.
pub fn read_commit(bytes: &[u8]) -> Result<Reading, Error> {
    let budget = &Budget::new(bytes.len())?;
    let without_diff = bytes.strip_suffix(NO_DIFF.as_bytes());
    let without_diff = without_diff.filter(|above| above.ends_with(b"\n"));
    let text = log::decode_each_commit(Text::new(without_diff.unwrap_or(bytes), None));
    let Some(mut record) = dialect::read_repository_commit(&text.lines(budget)?, budget) else {
        let cause = "the commit has no author or no committer";
        return Err(Error::Malformed(cause.into()));
    };
    if without_diff.is_some() {
        record.warn(Warning::MissingObjects);
    }
    conclude(Ok(vec![record]), false, budget)
}

fn conclude(
    read: Result<Vec<Record>, Error>,
    is_web_page: bool,
    budget: &Budget,
) -> Result<Reading, Error> {
    // A reading that was cut short may have failed for that reason alone.
    budget.check()?;
    let mut records = read?;
    check_commit_count(&records)?;
    let files = records.iter().map(|record| record.files.len()).sum();
    Error::if_over(files, MAX_ITEMS, "files in one mail")?;
    for record in &mut records {
        record.id = identity::id(record);
    }
    Ok(Reading {
        records,
        is_web_page,
    })
}

fn without_utf_16(bytes: &[u8]) -> Cow<'_, [u8]> {
    match Encoding::for_bom(bytes) {
        Some((encoding, _)) if !encoding.is_ascii_compatible() => {
            charset::to_utf_8(bytes, encoding).into()
        }
        _ => bytes.into(),
    }
}

/// Whether the text is one long line with CRs in it, as classic Mac OS saved files.
fn has_only_carriage_returns(bytes: &[u8]) -> bool {
    let end = memchr::memchr(b'\n', bytes).unwrap_or(bytes.len());
    let first_line = &bytes[..end];
    let is_only_line = end + 1 >= bytes.len();
    is_only_line && first_line.trim_ascii_end().contains(&b'\r') && !is_binary(first_line)
}

fn check_commit_count(records: &[Record]) -> Result<(), Error> {
    Error::if_over(records.len(), MAX_COMMITS, "commits in one mail")
}

fn read_html_page(
    bytes: &[u8],
    file: Option<&Path>,
    budget: &Budget,
) -> Result<Vec<Record>, Error> {
    let page = Page::parse(&charset::decode(bytes, None));
    if let Some(mut mail) = pipermail::read(&page) {
        let is_cut = page.article_end.is_none();
        let cut_line = is_cut.then(|| cut::take_last_line(&mut mail.text));
        let opened = Mail::of_text(mail.envelope, &mail.text, budget)?;
        let mut records = read_mail(opened, file, budget)?;
        for record in &mut records {
            pipermail::flag_markup(record);
        }
        if let (Some(line), Some(last)) = (cut_line, records.last_mut()) {
            cut::flag(last, &line);
            cut::add_listed_files(last, &mail.text, budget);
        }
        return Ok(records);
    }
    let above_foot = &page.text[..page.article_end.unwrap_or(page.text.len())];
    let text = Text::new(above_foot.as_bytes(), None);
    let mut articles = frame::articles(&text.lines(budget)?);
    frame::take_ids_from_links(&mut articles, &page);
    let mut records = match read_articles(&articles, Saved::Html, budget) {
        Err(Error::NotMail(_)) if page.links > 1 => Err(Error::IndexPage),
        Err(Error::NotMail(_)) => Err(Error::NotMail(
            "a web page with neither a mail nor a commit",
        )),
        other => other,
    }?;
    if page.lost_tabs {
        for record in &mut records {
            record.warn(Warning::WebWhitespace);
            for file in &mut record.files {
                file.reconstructed = true;
            }
        }
    }
    Ok(records)
}

/// Reads text without mail headers: a page as a browser shows it, or a bare diff.
fn read_bare_text(bytes: &[u8], budget: &Budget) -> Result<Vec<Record>, Error> {
    let uncoloured = colour::without_codes(bytes);
    let mut records = read_copied_page(uncoloured.as_deref().unwrap_or(bytes), budget)?;
    for record in &mut records {
        // With no sender and no revision, the record has nothing that is surely one change's.
        let is_anonymous = record.author.label().is_none() && record.revision.is_none();
        if is_anonymous && record.warnings.contains(&Warning::SecondChange) {
            return Err(Error::UnknownLog);
        }
        if uncoloured.is_some() {
            record.warn(Warning::ColourCodes);
        }
    }
    Ok(records)
}

fn read_copied_page(bytes: &[u8], budget: &Budget) -> Result<Vec<Record>, Error> {
    let text = log::decode_each_commit(Text::new(bytes, None));
    let lines = text.lines(budget)?;
    if let Some(dumped) = dump::restore(&lines) {
        let text = Text::new(dumped.as_bytes(), None);
        return read_articles(&frame::articles(&text.lines(budget)?), Saved::Dump, budget);
    }
    let mut articles = frame::articles(&lines);
    if let Some(last) = articles.last_mut()
        && last.end == End::FootDue
        && !bytes.ends_with(b"\n")
    {
        last.end = End::Cut;
    }
    read_articles(&articles, Saved::Text, budget)
}

fn read_articles(
    articles: &[Article],
    saved: Saved,
    budget: &Budget,
) -> Result<Vec<Record>, Error> {
    let mut records = Vec::new();
    for article in articles {
        for mut record in read_article(article, saved, budget)? {
            article.finish(&mut record);
            records.push(record);
        }
        check_commit_count(&records)?;
    }
    if records.iter().all(is_only_text) && !articles.iter().any(Article::is_mail) {
        return Err(Error::NotMail(
            "it has no mail headers, commit notice or diff",
        ));
    }
    Ok(records)
}

fn read_article(article: &Article, saved: Saved, budget: &Budget) -> Result<Vec<Record>, Error> {
    if article.has_unmarked_quotation() {
        let mut reply = dialect::read_patch_or_mail(&article.envelope, &[], budget);
        reply.message = text::prose(&article.body);
        return Ok(vec![reply]);
    }
    if let Some(mended) = mend::mend(article, saved, budget) {
        let text = Text::new(mended.text.as_bytes(), None);
        let mut records = read_page_text(article, &text.lines(budget)?, budget)?;
        // What a person wrote stays as the page shows it, unless its last line may be half a field.
        if article.end == End::Cut || !records.iter().all(is_only_text) {
            mended.flag(&mut records, budget);
            return Ok(records);
        }
    }
    read_page_text(article, &article.body, budget)
}

/// On a page whose heading is not known, a notice may stand below a title and menus.
fn read_page_text(
    article: &Article,
    lines: &[Line],
    budget: &Budget,
) -> Result<Vec<Record>, Error> {
    const MOST_MENU_LINES: usize = 40;
    let records = read_body(&article.envelope, lines, budget)?;
    let may_have_menus = article.envelope.is_page && !article.is_mail();
    if !may_have_menus || records.iter().any(|record| record.kind == Kind::Commit) {
        return Ok(records);
    }
    for start in 1..lines.len().min(MOST_MENU_LINES) {
        let (menus, rest) = lines.split_at(start);
        if text::starts_with_any(&menus[start - 1], &["diff ", "--- ", "Index: "]) {
            break;
        }
        if rest[0].is_blank() {
            continue;
        }
        if let Some(mut notice) = dialect::read_notice(&article.envelope_below(menus), rest, budget)
            && notice[0].kind == Kind::Commit
        {
            notice[0].add_note(&text::prose(menus));
            return Ok(notice);
        }
    }
    Ok(records)
}

fn read_joined_mails(
    bytes: &[u8],
    file: Option<&Path>,
    budget: &Budget,
) -> Result<Vec<Record>, Error> {
    let mut records = Vec::new();
    let mut rest = bytes;
    while let Some((first, others)) = joined::split_first(rest) {
        let first = text::unix_lines(first);
        records.extend(read_mail(mime::open(&first, budget)?, file, budget)?);
        check_commit_count(&records)?;
        rest = others;
    }
    let last = text::unix_lines(rest);
    records.extend(read_mail(mime::open(&last, budget)?, file, budget)?);
    Ok(records)
}

fn read_mail(mut mail: Mail, file: Option<&Path>, budget: &Budget) -> Result<Vec<Record>, Error> {
    if let Some(post) = wrapper::wrapped_post(&mail) {
        return read_inner_mail(&mail.envelope, post, None, budget);
    }
    let restored = match file {
        Some(file) => restore(&mut mail, file, budget)?,
        None => Vec::new(),
    };
    let has_restored = !restored.is_empty();
    let mut envelope = mail.envelope;
    let mut parts = mail.parts.into_iter().chain(restored).peekable();

    let body = parts.next_if(|part| part.role == Role::Inline);
    let body_text = match &body {
        Some(part) => log::decode_each_commit(part.text()),
        None => Text::new(b"", None),
    };
    let lines = body_text.lines(budget)?;
    envelope.take_list_from_footer(&lines);
    let mut own = read_body(&envelope, &lines, budget)?;

    let mut attached = Vec::new();
    let mut notice_diffs = Vec::new();
    for part in parts {
        let bytes = trim_start(&part.bytes);
        if part.role == Role::Mail || is_mail(bytes) {
            for inner_mail in embedded::split_mailbox(bytes) {
                attached.extend(read_inner_mail(&envelope, inner_mail, None, budget)?);
                check_commit_count(&attached)?;
            }
        } else if own[0].kind == Kind::Commit || is_upload(&own[0]) {
            let style = dialect::diff_style(&own[0]);
            notice_diffs.push(diff::parse(&part.text().lines(budget)?, style, budget));
        } else {
            let text = log::decode_each_commit(part.text());
            attached.extend(read_attachment(
                &envelope,
                &text.lines(budget)?,
                &mut own[0],
                budget,
            ));
            check_commit_count(&attached)?;
        }
    }
    if has_restored {
        attached.iter_mut().for_each(clear_mask);
    }
    if !notice_diffs.is_empty() {
        complete_notice(&mut own[0], notice_diffs);
    }

    let mut records = combine(own, attached);
    for warning in mail.warnings {
        for record in &mut records {
            record.warn(warning);
        }
    }
    Ok(records)
}

/// pipermail masks a mail's text, but keeps its attachments as they were sent.
fn clear_mask(record: &mut Record) {
    record
        .warnings
        .retain(|warning| *warning != Warning::MaskedAt);
    for file in &mut record.files {
        file.at_mask = None;
    }
}

/// Always gives at least one record.
fn read_body(envelope: &Envelope, lines: &[Line], budget: &Budget) -> Result<Vec<Record>, Error> {
    let (mut records, warning) = match left_encoded::examine(lines, budget) {
        Finding::NotEncoded => return read_decoded_body(envelope, lines, budget),
        Finding::Unsure => (
            read_decoded_body(envelope, lines, budget)?,
            Warning::BadEncoding,
        ),
        Finding::Decoded(bytes) => {
            let text = Text::new(&bytes, None);
            let records = read_decoded_body(envelope, &text.lines(budget)?, budget)?;
            (records, Warning::UndeclaredEncoding)
        }
    };
    for record in &mut records {
        record.warn(warning);
    }
    Ok(records)
}

fn read_decoded_body(
    envelope: &Envelope,
    lines: &[Line],
    budget: &Budget,
) -> Result<Vec<Record>, Error> {
    if let Some(records) = dialect::read_notice(envelope, lines, budget) {
        return Ok(records);
    }
    let body = embedded::split_body(lines);
    let mut inner = Vec::new();
    for mail in &body.inner_mails {
        inner.extend(read_inner_mail(envelope, mail, envelope.at_mask, budget)?);
        check_commit_count(&inner)?;
    }
    if !body.is_digest {
        // A forwarded mail without a change is just part of what its sender wrote.
        if inner.iter().all(|record| record.kind == Kind::Mail) {
            return Ok(vec![dialect::read_patch_or_mail(envelope, lines, budget)]);
        }
        for record in &mut inner {
            envelope.adopt(record, budget);
        }
    }
    let own = dialect::read_patch_or_mail(envelope, body.own_lines, budget);
    Ok(combine(vec![own], inner))
}

/// A mail that was pasted into an archive's text has that text's mask, whatever its own headers say.
fn read_inner_mail(
    outer: &Envelope,
    bytes: &[u8],
    at_mask: Option<&'static str>,
    budget: &Budget,
) -> Result<Vec<Record>, Error> {
    let budget = &budget.descend()?;
    budget.add_to_size(bytes.len())?;
    budget.charge(bytes.len());
    let bytes = text::unix_lines(trim_start(bytes));
    let mut mail = mime::open(&bytes, budget)?;
    mail.envelope.at_mask = at_mask.or(mail.envelope.at_mask);
    let mut records = read_mail(mail, None, budget)?;
    for record in &mut records {
        if record.list.is_none() {
            record.list = outer.list.as_deref().map(|list| budget.copy(list));
        }
        // A file from `git format-patch` has no Message-ID: it was sent only as part of this mail.
        if record.message_id.is_none() && record.kind != Kind::Mail {
            retitle_if_untitled(record, outer, budget);
            outer.adopt(record, budget);
        }
    }
    Ok(records)
}

/// A patch without a subject takes its first line for its title, and that may be a `Signed-off-by`.
fn retitle_if_untitled(patch: &mut Record, outer: &Envelope, budget: &Budget) {
    let title = outer.subject().title(outer.list.as_deref());
    let is_untitled = patch.kind == Kind::Patch
        && patch.subject.is_none()
        && patch.title.as_deref().is_none_or(trailers::is_trailer);
    if is_untitled && !title.is_empty() && budget.charge(2 * title.len()) {
        patch.message = format!("{title}\n\n{}", patch.message).trim().into();
        patch.title = Some(title.into());
    }
}

/// In a mail that is no commit notice, an attached diff is a patch of its own.
fn read_attachment(
    envelope: &Envelope,
    lines: &[Line],
    body: &mut Record,
    budget: &Budget,
) -> Vec<Record> {
    if let Some(records) = dialect::read_notice(envelope, lines, budget) {
        return records;
    }
    let mut record = dialect::read_patch_or_mail(envelope, lines, budget);
    if record.kind == Kind::Mail {
        body.add_note(footer::without_footer(&record.message));
        return Vec::new();
    }
    // A bare diff is explained by the mail that it hangs on.
    let is_bare_diff = record.title.as_ref() == Some(&record.message);
    if is_bare_diff && body.kind == Kind::Mail && !body.message.is_empty() {
        record.message.push_str("\n\n");
        record.message.push_str(&std::mem::take(&mut body.message));
    }
    vec![record]
}

/// A review tool's patch, whose diff may be attached as a notice's may.
fn is_upload(record: &Record) -> bool {
    record.kind == Kind::Patch && record.is_from_review_tool()
}

/// Adds the attached diffs to a notice whose body may only list the files.
fn complete_notice(notice: &mut Record, attached: Vec<Diff>) {
    // Phabricator attaches a diff even if it stands in the body too, where an archive may change it.
    if is_upload(notice) && attached.iter().any(|diff| !diff.files.is_empty()) {
        clear_mask(notice);
        for file in &mut notice.files {
            *file = File::listed(&file.path, Status::Modified);
        }
    }
    let mut shown = Vec::new();
    let mut only_listed = Vec::new();
    for file in std::mem::take(&mut notice.files) {
        if file.incomplete && file.hunks.is_empty() {
            only_listed.push(file);
        } else {
            shown.push(file);
        }
    }
    for mut diff in attached {
        shown.append(&mut diff.files);
        diff.leave_remarks(notice);
    }
    Diff::of_files(shown).into_record(notice, only_listed);
}

/// A mail that only introduces its patches gives no record of its own: its text goes to the first.
fn combine(mut own: Vec<Record>, mut inner: Vec<Record>) -> Vec<Record> {
    if let [introduction] = &own[..]
        && is_only_text(introduction)
        // It must go on saying that it had a further patch.
        && !introduction.warnings.contains(&Warning::ScrubbedPatch)
    {
        for record in &mut inner {
            if record.kind != Kind::Mail && record.message_id == introduction.message_id {
                record.add_note(&introduction.message);
                record.add_note(&introduction.notes);
                if introduction.warnings.contains(&Warning::UnreadNotice) {
                    record.warn(Warning::UnreadNotice);
                }
                return inner;
            }
        }
    }
    own.append(&mut inner);
    own
}

fn is_only_text(record: &Record) -> bool {
    record.kind == Kind::Mail && record.files.is_empty() && !record.is_from_review_tool()
}
