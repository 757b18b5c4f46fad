//! The trailers that reviewers give in their replies, and how they join a patch's message.
//!
//! ```text
//! > -int period = 8;
//! > +int period = 12;
//!
//! Reviewed-by: Bo <bo@example.org>
//! ```

use hunkmail_parse::{Kind, Record};

const REVIEW_KEYS: [&str; 3] = ["Reviewed-by", "Acked-by", "Tested-by"];

/// Adds to the patch's message each review in the reply that it does not have yet.
pub(crate) fn add_reviews(patch: &mut Record, reply: &Record) {
    // A patch pasted into a reply carries its own trailers, which are not a review.
    if reply.kind != Kind::Mail {
        return;
    }
    for line in reply.message.lines() {
        if let Some(trailer) = review_trailer(line) {
            add_trailer(patch, &trailer);
        }
    }
}

/// The line in its usual spelling, if it is a review that names an address.
fn review_trailer(line: &str) -> Option<String> {
    let (key, reviewer) = line.trim_start().split_once(':')?;
    if !reviewer.contains('@') {
        return None;
    }
    let key = REVIEW_KEYS
        .iter()
        .find(|known| known.eq_ignore_ascii_case(key))?;
    Some(format!("{key}: {}", reviewer.trim()))
}

fn add_trailer(patch: &mut Record, trailer: &str) {
    if patch
        .trailers()
        .any(|known| known.eq_ignore_ascii_case(trailer))
    {
        return;
    }
    let last_trailer = patch.trailers().last();
    let ends_in_trailers = last_trailer.is_some_and(|last| patch.message.ends_with(last));
    let separator = if ends_in_trailers { "\n" } else { "\n\n" };
    patch.message.push_str(separator);
    patch.message.push_str(trailer);
}
