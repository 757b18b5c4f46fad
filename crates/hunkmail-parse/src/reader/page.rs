//! One saved page to its records, be it HTML or the text that a browser shows. A bare diff goes the
//! same way, as a page with no heading.

use std::path::Path;

use super::mail::{check_commit_count, is_only_text, read_body, read_mail};
use crate::budget::Budget;
use crate::error::Error;
use crate::mail::decode::colour;
use crate::mail::html::HtmlPage;
use crate::mail::mime::DecodedMail;
use crate::page::article::{self, Article, PageEnd};
use crate::page::mend::{self, SavedAs};
use crate::page::site::pipermail;
use crate::page::{cut, dump, frame};
use crate::record::{Kind, Record, Warning};
use crate::text::{self, DecodedText, TextLine};
use crate::{charset, dialect, log};

pub fn read_html_page(
    bytes: &[u8],
    file: Option<&Path>,
    budget: &Budget,
) -> Result<Vec<Record>, Error> {
    let page = HtmlPage::parse(&charset::decode(bytes, None));
    if let Some(mut mail) = pipermail::read(&page) {
        let is_cut = page.article_end.is_none();
        let cut_line = is_cut.then(|| cut::take_last_line(&mut mail.text));
        let opened = DecodedMail::of_text(mail.envelope, &mail.text, budget)?;
        let mut records = read_mail(opened, file, budget)?;
        for record in &mut records {
            article::flag_markup(record);
        }
        if let (Some(line), Some(last)) = (cut_line, records.last_mut()) {
            cut::flag(last, &line);
            cut::add_listed_files(last, &mail.text, budget);
        }
        return Ok(records);
    }
    let above_foot = &page.text[..page.article_end.unwrap_or(page.text.len())];
    let text = DecodedText::new(above_foot.as_bytes(), None);
    let mut articles = frame::articles(&text.lines(budget)?);
    frame::take_ids_from_links(&mut articles, &page);
    let mut records = match read_articles(&articles, SavedAs::Html, budget) {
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
pub fn read_bare_text(bytes: &[u8], budget: &Budget) -> Result<Vec<Record>, Error> {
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
    let text = log::decode_each_commit(DecodedText::new(bytes, None));
    let lines = text.lines(budget)?;
    if let Some(dumped) = dump::restore(&lines) {
        let text = DecodedText::new(dumped.as_bytes(), None);
        return read_articles(
            &frame::articles(&text.lines(budget)?),
            SavedAs::Dump,
            budget,
        );
    }
    let mut articles = frame::articles(&lines);
    if let Some(last) = articles.last_mut()
        && last.end == PageEnd::FootDue
        && !bytes.ends_with(b"\n")
    {
        last.end = PageEnd::Cut;
    }
    read_articles(&articles, SavedAs::Text, budget)
}

fn read_articles(
    articles: &[Article],
    saved: SavedAs,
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

fn read_article(article: &Article, saved: SavedAs, budget: &Budget) -> Result<Vec<Record>, Error> {
    if article.has_unmarked_quotation() {
        let mut reply = dialect::read_patch_or_mail(&article.envelope, &[], budget);
        reply.message = text::prose(&article.body);
        return Ok(vec![reply]);
    }
    if let Some(mended) = mend::mend(article, saved, budget) {
        let text = DecodedText::new(mended.text.as_bytes(), None);
        let mut records = read_page_text(article, &text.lines(budget)?, budget)?;
        // What a person wrote stays as the page shows it, unless its last line may be half a field.
        if article.end == PageEnd::Cut || !records.iter().all(is_only_text) {
            mended.flag(&mut records, budget);
            return Ok(records);
        }
    }
    read_page_text(article, &article.body, budget)
}

/// On a page whose heading is not known, a notice may stand below a title and menus.
fn read_page_text(
    article: &Article,
    lines: &[TextLine],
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
