//! Which of a hit's matching lines a list of results shows.

use hunkmail_parse::Record;
use hunkmail_query::{Place, Query};

/// The message keeps this many lines, however many match in the code.
const MIN_MESSAGE_LINES: usize = 2;

/// The matching lines that there is room for.
pub struct LeadingPlaces<'a> {
    /// In the record's order.
    pub places: Vec<Place<'a>>,
    /// How many more lines match.
    pub others: usize,
}

/// At most `most` matching lines. The title is shown anyway, so it is none of them.
pub fn leading_places<'a>(query: &Query, record: &'a Record, most: usize) -> LeadingPlaces<'a> {
    let (in_code, mut places): (Vec<Place>, Vec<Place>) = query
        .places(record)
        .into_iter()
        .partition(|place| place.file.is_some());
    places.retain(|place| Some(place.text) != record.title.as_deref());
    let total = places.len() + in_code.len();

    // Code is what people come for, so the message's lines must not crowd it out.
    let room_for_message = most.saturating_sub(in_code.len()).max(MIN_MESSAGE_LINES);
    places.truncate(room_for_message);
    places.extend(in_code);
    places.truncate(most);
    LeadingPlaces {
        others: total - places.len(),
        places,
    }
}

/// Whether two lines are in one file, or both in the message.
pub fn is_same_file(a: &Place, b: &Place) -> bool {
    // A mail may change one path twice, so the paths do not tell.
    a.file.map(std::ptr::from_ref) == b.file.map(std::ptr::from_ref)
}
