//! How the trailers that reviewers give in their replies join a patch's message.

use std::collections::HashSet;

use hunkmail_facts::trailers::{Offer, Trailer};
use hunkmail_parse::Record;

/// The patch with each valid trailer of the replies that it does not have yet, and the trailers
/// that are left out because they are in another's name. `earlier` are the replies to the same diff
/// in earlier versions.
pub(crate) fn with_trailers(
    mut patch: Record,
    replies: &[&Record],
    earlier: &[&Record],
) -> (Record, Vec<Trailer>) {
    let (mut valid, mut refused) = (Vec::new(), Vec::new());
    for reply in replies {
        let offer = Offer::of(reply);
        valid.extend(offer.valid);
        refused.extend(offer.in_anothers_name);
    }
    for reply in earlier {
        valid.extend(Offer::of(reply).valid);
    }

    let own = patch.message.lines().filter_map(Trailer::parse);
    let mut known: HashSet<String> = own.map(|trailer| trailer.identity()).collect();
    let mut separator = if ends_in_trailers(&patch) {
        "\n"
    } else {
        "\n\n"
    };
    for trailer in valid {
        if known.insert(trailer.identity()) {
            patch.message += &format!("{separator}{trailer}");
            separator = "\n";
        }
    }
    refused.retain(|trailer| known.insert(trailer.identity()));
    (patch, refused)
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
    use super::{Record, with_trailers};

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
            let (patch, _) = with_trailers(patch, &[&reply], &[]);
            assert_eq!(patch.message, format!("{message}{added}"));
        }
    }
}
