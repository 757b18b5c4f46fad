//! pipermail's HTML pages, whose marks give the headers and the mail's exact text.

use percent_encoding::percent_decode_str;

use crate::field::mask;
use crate::field::person::Person;
use crate::mail::envelope::{self, Envelope};
use crate::mail::html::HtmlPage;

/// The mail on one of pipermail's HTML pages.
pub struct PipermailPost {
    pub envelope: Envelope,
    pub text: String,
}

/// Reads a page of this shape:
///
/// ```text
/// <H1>[lamp-dev] Turn more slowly</H1>
/// <B>Ada Lind</B> <A HREF="mailto:…?Subject=Re%3A…&In-Reply-To=…">ada at example.org</A>
/// <I>Mon Jun  3 09:00:00 CEST 2024</I>
/// <!--beginarticle--> … <!--endarticle-->
/// ```
pub fn read(page: &HtmlPage) -> Option<PipermailPost> {
    let start = page.article_start?;
    let end = page.article_end.unwrap_or(page.text.len());
    let text = page.text.get(start..end).unwrap_or_default();
    Some(PipermailPost {
        envelope: read_envelope(page),
        // The page is made from the mbox, escapes and all.
        text: text.replace("\n>From ", "\nFrom "),
    })
}

fn read_envelope(page: &HtmlPage) -> Envelope {
    let link = page.mail_link.clone().unwrap_or_default();
    let name = page.bold.as_deref().unwrap_or_default();
    let mut envelope = Envelope {
        subject: page.heading.clone(),
        from: if link.text.is_empty() {
            Person::parse(name)
        } else {
            Person::parse(&format!("{} ({name})", link.text))
        },
        at_mask: mask::in_sender(&link.text),
        date_text: page.italic.clone(),
        ..Envelope::default()
    };
    // The link starts a reply, so it names this mail. Old versions of Mailman, which put no "Re:"
    // in it, name the parent there.
    let id = id_in_reply_link(&link.target);
    if parameter(&link.target, "Subject=").starts_with("Re%3A") {
        envelope.message_id = id;
    } else {
        envelope.in_reply_to = id;
    }
    envelope.infer_list();
    envelope
}

/// The Message-ID in `mailto:…?In-Reply-To=…`.
pub fn id_in_reply_link(link: &str) -> Option<String> {
    let id = percent_decode_str(parameter(link, "In-Reply-To=")).decode_utf8_lossy();
    envelope::message_ids(&id).pop()
}

/// What follows `prefix` in the link's query, still encoded. Empty if it is not there.
fn parameter<'a>(link: &'a str, prefix: &str) -> &'a str {
    link.split(['?', '&'])
        .find_map(|pair| pair.strip_prefix(prefix))
        .unwrap_or_default()
}
