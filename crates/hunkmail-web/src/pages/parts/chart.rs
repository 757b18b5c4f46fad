//! Which of a chart's bars have room for their label. A phone has room for none, and lists the
//! periods as it does the other filters.

use crate::counting::Facet;

/// So many fit side by side.
const MAX_LABELS: usize = 12;
/// With more bars, each shows its number only when it is pointed at or has the focus.
const MAX_NUMBERS: usize = 24;

pub struct Bar<'a> {
    pub facet: &'a Facet,
    pub has_label: bool,
    pub has_number: bool,
}

/// None for a single period, which would say nothing.
pub fn bars(periods: &[Facet]) -> Vec<Bar<'_>> {
    let mut bars = Vec::new();
    if periods.len() < 2 {
        return bars;
    }
    for (position, facet) in periods.iter().enumerate() {
        bars.push(Bar {
            facet,
            has_label: is_labelled(position, periods),
            has_number: periods.len() <= MAX_NUMBERS,
        });
    }
    bars
}

/// The middle one of each few, so that no label hangs over an edge.
fn is_labelled(position: usize, periods: &[Facet]) -> bool {
    let step = periods.len().div_ceil(MAX_LABELS);
    position % step == step / 2 && position + (step - 1) / 2 < periods.len()
}
