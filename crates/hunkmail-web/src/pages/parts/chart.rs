//! Which of a chart's bars have room for their label.

use crate::counting::Facet;

/// Labels that fit side by side on a wide page, and on a phone.
const WIDE_LABELS: usize = 12;
const NARROW_LABELS: usize = 4;
/// With more bars, each shows its number only when it is pointed at or has the focus.
const WIDE_NUMBERS: usize = 24;
const NARROW_NUMBERS: usize = 7;

pub struct Bar<'a> {
    pub facet: &'a Facet,
    /// In the style sheet.
    pub class: String,
}

/// None for a single period, which would say nothing.
pub fn bars(periods: &[Facet]) -> Vec<Bar<'_>> {
    let mut bars = Vec::new();
    if periods.len() < 2 {
        return bars;
    }
    for (position, facet) in periods.iter().enumerate() {
        let mut classes = Vec::new();
        for (class, has_room) in [
            ("wide-label", is_labelled(position, periods, WIDE_LABELS)),
            (
                "narrow-label",
                is_labelled(position, periods, NARROW_LABELS),
            ),
            ("wide-number", periods.len() <= WIDE_NUMBERS),
            ("narrow-number", periods.len() <= NARROW_NUMBERS),
        ] {
            if has_room {
                classes.push(class);
            }
        }
        let class = classes.join(" ");
        bars.push(Bar { facet, class });
    }
    bars
}

/// The middle one of each few, so that no label hangs over an edge.
fn is_labelled(position: usize, periods: &[Facet], labels: usize) -> bool {
    let step = periods.len().div_ceil(labels);
    position % step == step / 2 && position + (step - 1) / 2 < periods.len()
}
