//! Knows the mail that Mailman wraps around a post, so as to pass its writer's DMARC policy.
//!
//! ```text
//! From: Ada Lind via lamp-dev <lamp-dev@example.org>
//! Subject: [lamp-dev] Turn more slowly
//! Content-Type: message/rfc822
//!
//! From: Ada Lind <ada@example.org>
//! Subject: Turn more slowly
//! ```
//!
//! The list may add a part above the post that explains this, and its footer below.

use super::entity::Entity;
use super::envelope::Envelope;
use super::headers;
use super::mime::DecodedMail;
use super::part::PartRole;

/// The post, if the mail is only its wrapper.
pub fn wrapped_post<'m>(mail: &'m DecodedMail) -> Option<&'m [u8]> {
    let outer = &mail.envelope;
    outer.from.via()?;
    let mut enclosed = mail
        .parts
        .iter()
        .filter(|part| part.role != PartRole::Inline);
    let post = enclosed.next()?;
    if post.role != PartRole::Mail || enclosed.next().is_some() || !mail.warnings.is_empty() {
        return None;
    }
    let bytes = &post.bytes[headers::preamble_length(&post.bytes)..];
    let inner = Envelope::new(&Entity::parse(bytes).ok()?.headers);
    let is_wrapper = has_same_writer(outer, &inner)
        && has_same_subject(outer, &inner)
        && !has_writers_own_text(mail, &inner);
    is_wrapper.then_some(&post.bytes)
}

fn has_same_writer(outer: &Envelope, inner: &Envelope) -> bool {
    let writer = outer.writer();
    match writer.email {
        Some(_) => writer.email == inner.from.email,
        None => writer.name == inner.from.name,
    }
}

/// The list's tag aside.
fn has_same_subject(outer: &Envelope, inner: &Envelope) -> bool {
    let (outer, inner) = (outer.subject(), inner.subject());
    outer.is_reply == inner.is_reply && outer.untagged() == inner.untagged()
}

/// Someone may attach an earlier mail of their own, and say why.
fn has_writers_own_text(mail: &DecodedMail, inner: &Envelope) -> bool {
    let outer = &mail.envelope;
    let first = &mail.parts[0];
    let id = outer.message_id.as_deref().unwrap_or_default();
    first.role == PartRole::Inline
        && !id.starts_with("mailman.")
        && outer.sent() != inner.sent()
        && memchr::memmem::find(&first.bytes, b"DMARC").is_none()
}
