//! Finds the mails on a page: asks each archiver's reader in turn, and cuts off the page's foot.

use super::article::{Article, End};
use super::{header_block, heading, hyperkitty, lore_thread, menu, pipermail};
use crate::mail::envelope::Envelope;
use crate::mail::html::Page;
use crate::text::{self, Line};

/// Whether headers that begin at `start` are on a web page, and are not a mail's own.
pub fn shows_headers(bytes: &[u8], start: usize) -> bool {
    // A mail that was delivered or stored opens with other lines than these.
    if start == 0 && !bytes.starts_with(b"From: ") && !bytes.starts_with(b"List: ") {
        return false;
    }
    if start > 0 && has_heading(&bytes[..start]) {
        return true;
    }
    let mut end = 0;
    for line in bytes
        .split(|byte| *byte == b'\n')
        .take(header_block::TOP_LINES)
    {
        if line.is_empty() && end > start {
            break;
        }
        if str::from_utf8(line).is_ok_and(header_block::is_sign_of_page) {
            return true;
        }
        end += line.len() + 1;
    }
    false
}

/// Below a page's heading, `From:` and `Subject:` are a patch's own.
fn has_heading(title: &[u8]) -> bool {
    let text = text::decode(title, None);
    let lines: Vec<Line> = text.lines().map(Line::new).collect();
    heading::read(&lines).is_some_and(|article| article.is_mail())
}

/// At least one article. Text with no heading that is known is one article as a whole.
pub fn articles<'a>(lines: &[Line<'a>]) -> Vec<Article<'a>> {
    let mut articles = lore_thread::read(lines);
    if articles.is_empty() {
        articles.extend(header_block::read(lines).or_else(|| heading::read(lines)));
    }
    if articles.is_empty() {
        articles = hyperkitty::read(lines);
    }
    if articles.is_empty() {
        articles.push(Article::new(Envelope::default(), lines));
    }
    for article in &mut articles {
        if article.end == End::FootDue && menu::start_of_foot(&article.body).is_some() {
            article.end = End::Unremarkable;
        }
        let own_lines = menu::above_foot(&article.body).len();
        article.body.truncate(own_lines);
        article.body.retain(|line| !menu::is_attachment_label(line));
        let blank_lines = article.body.len() - text::skip_blank(&article.body).len();
        article.body.drain(..blank_lines);
    }
    articles
}

/// HyperKitty names each mail only in its link for a reply.
pub fn take_ids_from_links(articles: &mut [Article], page: &Page) {
    if articles.len() != page.reply_links.len() {
        return;
    }
    for (article, link) in articles.iter_mut().zip(&page.reply_links) {
        article.envelope.message_id = pipermail::id_in_reply_link(link);
    }
}
