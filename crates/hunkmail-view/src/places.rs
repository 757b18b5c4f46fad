//! Which of a hit's matching lines a list of results shows.

use hunkmail_parse::Record;
use hunkmail_query::{MatchedLine, Query};

/// The message keeps this many lines, however many match in the code.
const MIN_MESSAGE_LINES: usize = 2;

/// The matching lines that there is room for.
pub struct LeadingPlaces<'a> {
    /// In the record's order.
    pub places: Vec<MatchedLine<'a>>,
    /// How many more lines match.
    pub others: usize,
}

/// The matching lines. The title is shown anyway, so it is none of them.
pub fn listed_places<'a>(
    query: &'a Query,
    record: &'a Record,
) -> impl Iterator<Item = MatchedLine<'a>> {
    query
        .places(record)
        .filter(|place| place.file.is_some() || Some(place.text) != record.title.as_deref())
}

/// At most `most` of the [`listed_places`].
pub fn leading_places<'a>(query: &'a Query, record: &'a Record, most: usize) -> LeadingPlaces<'a> {
    let mut places = Vec::new();
    let mut in_code = Vec::new();
    let mut total = 0;
    for place in listed_places(query, record) {
        total += 1;
        let kept = match place.file {
            Some(_) => &mut in_code,
            None => &mut places,
        };
        if kept.len() < most {
            kept.push(place);
        }
    }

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
pub fn is_same_file(a: &MatchedLine, b: &MatchedLine) -> bool {
    // A mail may change one path twice, so the paths do not tell.
    a.file.map(std::ptr::from_ref) == b.file.map(std::ptr::from_ref)
}
