//! Which of a hit's matching lines a list of results shows.

use hunkmail_parse::Record;
use hunkmail_query::{Place, Query};

/// At most `most` matching lines, and the number of the others. The title is shown anyway, so it is none of them.
pub fn leading_places<'a>(
    query: &Query,
    record: &'a Record,
    most: usize,
) -> (Vec<Place<'a>>, usize) {
    let mut places = query.places(record);
    places.retain(|place| place.file.is_some() || Some(place.text) != record.title.as_deref());
    let (total, in_message) = (
        places.len(),
        places
            .iter()
            .take_while(|place| place.file.is_none())
            .count(),
    );
    // Code is what people come for, so the message's lines must not crowd it out.
    places.drain(in_message.min(most.saturating_sub(total - in_message).max(2))..in_message);
    places.truncate(most);
    let others = total - places.len();
    (places, others)
}

/// Whether two lines are in one file, or both in the message.
pub fn is_same_file(a: &Place, b: &Place) -> bool {
    a.file.map(std::ptr::from_ref) == b.file.map(std::ptr::from_ref)
}
