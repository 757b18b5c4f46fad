//! Finds the mails on a page: asks each archiver's reader in turn, and cuts off the page's foot.

use super::article::{Article, PageEnd, TextOrigin};
use super::mend::table;
use super::site::{
    header_block, heading, hyperkitty, lore_thread, patchwork, pipermail, run_on, search_results,
};
use super::{attachments, bounds, menu};
use crate::charset;
use crate::mail::envelope::Envelope;
use crate::mail::html::HtmlPage;
use crate::text::{self, TextLine};

/// Whether headers that begin at `start` are on a web page, and are not a mail's own.
pub fn shows_headers(bytes: &[u8], start: usize) -> bool {
    // A mail that was delivered or stored opens with other lines than these.
    // FreeBSD's archive pads its labels.
    let openings: [&[u8]; 3] = [b"From: ", b"List: ", b"Date:    "];
    if start == 0 && !openings.iter().any(|opening| bytes.starts_with(opening)) {
        return false;
    }
    let mut top = bytes
        .split(|byte| *byte == b'\n')
        .take(header_block::TOP_LINES);
    let is_sign = |line: &[u8]| str::from_utf8(line).is_ok_and(header_block::is_sign_of_page);
    let mut end = 0;
    for line in &mut top {
        if line.is_empty() && end > start {
            break;
        }
        if is_sign(line) {
            return true;
        }
        end += line.len() + 1;
    }
    let is_link_line = |line: &[u8]| str::from_utf8(line).is_ok_and(header_block::is_download_link);
    top.next().is_some_and(is_link_line)
        || start > 0 && has_heading(&bytes[..end.min(bytes.len())], start)
}

/// Below a page's heading, `From:` and `Subject:` are a patch's own. But hypermail's heading ends
/// with such lines, and a page's `Re: Turn more slowly` or `context:` looks like a header too.
fn has_heading(through_headers: &[u8], start: usize) -> bool {
    let text = charset::decode(through_headers, None);
    let lines: Vec<TextLine> = text.lines().map(TextLine::new).collect();
    let line_ends = memchr::memchr_iter(b'\n', through_headers);
    let title = text::first(&lines, line_ends.take_while(|end| *end < start).count());
    heading::read(title).is_some_and(|article| article.is_mail())
        || header_block::read_titled(&lines).is_some()
        || !hyperkitty::read(&lines).is_empty()
        || table::restore(&text).is_some()
}

/// At least one article. Text with no heading that is known is one article as a whole.
pub fn articles<'a>(lines: &[TextLine<'a>]) -> Vec<Article<'a>> {
    if bounds::is_program_output(lines) {
        return vec![Article {
            origin: TextOrigin::Program,
            ..Article::new(Envelope::default(), lines)
        }];
    }
    let mut articles = find_articles(lines);
    for article in &mut articles {
        if menu::start_of_foot(&article.body).is_some() {
            article.end = PageEnd::Foot;
        }
        let own_lines = menu::above_foot(&article.body).len();
        article.body.truncate(own_lines);
        attachments::take(article);
        article.body.retain(|line| !menu::is_attachment_label(line));
        let blank_lines = article.body.len() - text::skip_blank(&article.body).len();
        article.body.drain(..blank_lines);
    }
    articles
}

fn find_articles<'a>(lines: &[TextLine<'a>]) -> Vec<Article<'a>> {
    if let Some(parted) = run_on::split(lines)
        && let Some(article) = header_block::read(&parted)
    {
        return vec![article];
    }
    let mut articles = lore_thread::read(lines);
    if articles.is_empty() {
        articles = patchwork::read(lines).unwrap_or_default();
    }
    if articles.is_empty() {
        articles.extend(header_block::read(lines).or_else(|| heading::read(lines)));
    }
    if articles.is_empty() {
        articles = hyperkitty::read(lines);
    }
    if articles.is_empty() {
        articles = search_results::read(lines);
    }
    if articles.is_empty() {
        articles.extend(
            header_block::read_titled(lines).or_else(|| heading::read_subject_alone(lines)),
        );
    }
    if articles.is_empty() {
        articles.push(Article::new(Envelope::default(), lines));
    }
    articles
}

/// HyperKitty names each mail only in its link for a reply.
pub fn take_ids_from_links(articles: &mut [Article], page: &HtmlPage) {
    if articles.len() != page.reply_links.len() {
        return;
    }
    for (article, link) in articles.iter_mut().zip(&page.reply_links) {
        article.envelope.message_id = pipermail::id_in_reply_link(link);
    }
}
