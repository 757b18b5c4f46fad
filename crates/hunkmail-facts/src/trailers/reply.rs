//! The trailers that a reply offers to the patch that it answers.
//!
//! ```text
//! > -int period = 8;
//! > +int period = 12;
//!
//! Reviewed-by: Bo <bo@example.org>
//! ```

use hunkmail_parse::{Kind, Person, Record};

use super::trailer::{Trailer, split_at_key};
use crate::people::Identity;

/// The trailers in a reply, in their order.
#[derive(Debug, Default)]
pub struct Offer {
    /// Those that belong in the patch.
    pub valid: Vec<Trailer>,
    /// Those that name someone other than the reply's writer.
    pub in_anothers_name: Vec<Trailer>,
}

impl Offer {
    /// The reply must be whole.
    pub fn of(reply: &Record) -> Offer {
        let mut offer = Offer::default();
        for trailer in offered_trailers(reply) {
            match &trailer.person {
                // Nobody can vouch for a patch in another's name.
                Some(named) if !Identity::of(named).is(&Identity::of(writer(reply))) => {
                    offer.in_anothers_name.push(trailer);
                }
                _ => offer.valid.push(trailer),
            }
        }
        offer
    }
}

/// A patch that is pasted into a reply may have another author.
pub(super) fn writer(reply: &Record) -> &Person {
    match reply.kind {
        Kind::Mail => &reply.author,
        _ => &reply.sender,
    }
}

/// A reply may suggest a diff, or paste a whole patch, whose trailers are about that patch.
fn offered_trailers(reply: &Record) -> Vec<Trailer> {
    match reply.kind {
        Kind::Mail => return trailers_in(above_signature(&reply.message)),
        Kind::Patch => {}
        _ => return Vec::new(),
    }
    // Without a subject of its own, the diff has the reply's text for its message.
    let has_own_subject = !reply.message.starts_with("Re: ");
    let mut trailers = Vec::new();
    if !has_own_subject {
        trailers = trailers_in(above_signature(&reply.message));
    }
    trailers.extend(trailers_in(&reply.notes));
    let is_sign_off = |trailer: &Trailer| trailer.key.eq_ignore_ascii_case("signed-off-by");
    if has_own_subject || trailers.iter().any(is_sign_off) {
        trailers.retain(|trailer| trailer.verdict().is_some());
    }
    trailers
}

/// Without its space, a line of `--` may be anything, such as grep's separator.
fn above_signature(text: &str) -> &str {
    text.split_once("\n-- \n").map_or(text, |(above, _)| above)
}

fn trailers_in(text: &str) -> Vec<Trailer> {
    let mut trailers = Vec::new();
    let mut lines = text.lines().peekable();
    while let Some(line) = lines.next() {
        if split_at_key(line).is_none() {
            continue;
        }
        let trailer = match lines.next_if(|below| is_wrapped(line, below)) {
            Some(below) => Trailer::parse(&format!("{line} {}", below.trim())),
            None => Trailer::parse(line),
        };
        if let Some(mut trailer) = trailer {
            if let Some(remark) = lines.next_if(|below| is_bracketed(below, '[', ']')) {
                trailer.remark = format!("{}\n{remark}", trailer.remark);
            }
            trailers.push(trailer);
        }
    }
    trailers
}

/// Mail clients wrap long lines:
///
/// ```text
/// Reviewed-by: Bo Søndergaard
/// <bo@example.org>
/// Fixes: 1f3a5c7e9b2d ("lamp: turn
/// more slowly")
/// ```
fn is_wrapped(line: &str, below: &str) -> bool {
    if !line.contains('@') && is_bracketed(below, '<', '>') {
        return true;
    }
    let is_open = line.matches('(').count() > line.matches(')').count();
    is_open && below.contains(')') && !below.starts_with('>') && Trailer::parse(below).is_none()
}

fn is_bracketed(line: &str, open: char, close: char) -> bool {
    let line = line.trim();
    // `[...]` marks where a quotation was cut.
    let is_cut = ["[...]", "[..]", "[snip]", "[…]"].contains(&line);
    !is_cut && line.starts_with(open) && line.find(close) == Some(line.len() - 1)
}

#[cfg(test)]
mod tests {
    use super::Offer;

    const ACK: &str = "Acked-by: Bo Berg <bo@example.org>";
    const FIXES: &str = "Fixes: 1f3a5c7e9b2d (\"lamp: turn more slowly\")";
    const DIFF: &str = "--- a/a.c\n+++ b/a.c\n@@ -1 +1 @@\n-a\n+b\n";

    fn offer(body: &str) -> Offer {
        let mail = format!(
            "From: Bo Berg <bo@example.org>\nSubject: Re: [PATCH] lamp: turn\n\
             Message-ID: <2@example.org>\nIn-Reply-To: <1@example.org>\n\n{body}\n"
        );
        Offer::of(&hunkmail_parse::parse_mail(mail.as_bytes()).unwrap()[0])
    }

    #[test]
    fn only_what_the_writer_says_of_the_patch_counts() {
        let signed = format!("{FIXES}\nSigned-off-by: Bo Berg <bo@example.org>");
        let pasted = format!("-- >8 --\nSubject: [PATCH] horn\n\n{signed}");
        for (body, expected) in [
            (format!("{FIXES}\n{ACK}\n\n> quoted"), vec![FIXES, ACK]),
            (format!("> {ACK}\nNo."), vec![]),
            (format!("Thanks\n-- \n{ACK}"), vec![]),
            (format!("10:30\n--\n11:00\n{ACK}\n-- \nBo"), vec![ACK]),
            (format!("{DIFF}\n10:30\n--\n{ACK}"), vec![ACK]),
            (format!("On top:\n---\n--\n{ACK}\n{DIFF}"), vec![ACK]),
            (ACK.replace(" <", "\n<"), vec![ACK]),
            (FIXES.replace(" more", "\nmore"), vec![FIXES]),
            (format!("{ACK}\n[...]"), vec![ACK]),
            (format!("{FIXES}\n{ACK}\n\n{DIFF}"), vec![FIXES, ACK]),
            (format!("On top:\n\n{DIFF}\n{ACK}"), vec![ACK]),
            (format!("{ACK}\n\n{signed}\n---\n{DIFF}"), vec![ACK]),
            (format!("{ACK}\n{pasted}\n---\n{DIFF}"), vec![ACK]),
            (format!("Or:\n{pasted}\n{ACK}\n---\n{DIFF}"), vec![]),
        ] {
            let valid = offer(&body).valid;
            let valid: Vec<_> = valid.iter().map(ToString::to_string).collect();
            assert_eq!(valid, expected, "{body}");
        }
    }

    #[test]
    fn a_remark_below_a_trailer_stays_with_it() {
        let body = format!("{ACK}\n[for the horn]");
        assert_eq!(offer(&body).valid[0].to_string(), body);
    }

    #[test]
    fn a_trailer_in_anothers_name_is_kept_apart() {
        let offer = offer("Acked-by: Chen Wei <chen@example.org>");
        assert!(offer.valid.is_empty());
        assert_eq!(offer.in_anothers_name.len(), 1);
    }
}
