//! How the trailers that reviewers give in their replies join a patch's message.

use std::collections::HashSet;

use hunkmail_facts::trailers::{Offer, Trailer};
use hunkmail_parse::Record;

/// Adds to the patch's message each valid trailer of the reply that it does not have yet, and
/// returns those in another's name.
pub(crate) fn add_reviews(patch: &mut Record, reply: &Record) -> Vec<Trailer> {
    let offer = Offer::of(reply);
    if !offer.valid.is_empty() {
        let mut known = identities(patch);
        let mut separator = if ends_in_trailers(patch) {
            "\n"
        } else {
            "\n\n"
        };
        for trailer in offer.valid {
            if known.insert(trailer.identity()) {
                patch.message += &format!("{separator}{trailer}");
                separator = "\n";
            }
        }
    }
    offer.in_anothers_name
}

/// Keeps each of the trailers once, unless the patch has it.
pub(crate) fn keep_absent(trailers: &mut Vec<Trailer>, patch: &Record) {
    let mut known = identities(patch);
    trailers.retain(|trailer| known.insert(trailer.identity()));
}

fn identities(patch: &Record) -> HashSet<String> {
    let trailers = patch.message.lines().filter_map(Trailer::parse);
    trailers.map(|trailer| trailer.identity()).collect()
}

/// git takes only the last paragraph for trailers, and that may end in a remark:
///
/// ```text
/// Signed-off-by: Ada <ada@example.org>
/// [bo: reworded]
/// ```
fn ends_in_trailers(patch: &Record) -> bool {
    let Some((_, last_paragraph)) = patch.message.rsplit_once("\n\n") else {
        return false;
    };
    let mut lines = last_paragraph.lines();
    lines.any(|line| hunkmail_parse::is_trailer(line) || Trailer::parse(line).is_some())
}

#[cfg(test)]
mod tests {
    use super::{Record, add_reviews};

    #[test]
    fn a_trailer_joins_the_last_block_of_trailers_once() {
        let ack = "Acked-by: Bo <bo@example.org>";
        let mut reply = Record::default();
        reply.author.email = Some("bo@example.org".into());
        reply.message = format!("{ack}\n{ack}");
        for (message, added) in [
            ("x-ray: focus", format!("\n\n{ack}")),
            ("Turn\n\nShips asked.", format!("\n\n{ack}")),
            ("Turn\n\nSigned-off-by: Ada", format!("\n{ack}")),
            ("Turn\n\nSigned-off-by: Ada\n[di: fix]", format!("\n{ack}")),
            ("Turn\n\nacked-by: B. Berg <BO@example.org>", String::new()),
        ] {
            let mut patch = Record::default();
            patch.message = message.into();
            add_reviews(&mut patch, &reply);
            assert_eq!(patch.message, format!("{message}{added}"));
        }
    }
}
