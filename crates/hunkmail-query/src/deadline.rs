//! Stops a query within one record, where a regex may take minutes to match or to mark.

use std::time::Instant;

use crate::node::{Query, Term};
use crate::pattern::Pattern;

impl Query {
    /// From this moment on, its patterns find nothing, and so take no time. Whatever is worked out
    /// with it may then be wrong: the caller must look at the clock afterwards, and throw it away.
    pub fn give_up_at(&self, deadline: Instant) {
        for term in self.root.terms() {
            if let Some(pattern) = pattern_of(term) {
                pattern.give_up_at(deadline);
            }
        }
    }
}

fn pattern_of(term: &Term) -> Option<&Pattern> {
    match term {
        Term::Words(phrase) => Some(phrase.pattern()),
        Term::Text(_, pattern) | Term::Surplus(_, pattern) => Some(pattern),
        Term::Author(test) | Term::Reviewer(test) => test.pattern(),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::samples::{commit, file};

    #[test]
    fn a_query_matches_and_marks_only_until_its_deadline() {
        let long_hunk = "+wait();\n".repeat(5000) + "+blast();";
        let record = commit("Slow\n\nblast", vec![file("horn.c", &[&long_hunk])]);
        let second = Duration::from_secs(1);
        for text in ["blast", "added:blast", "added:/bl.st/", "introduced:blast"] {
            for (deadline, is_in_time) in [
                (Instant::now() + 3600 * second, true),
                (Instant::now() - second, false),
            ] {
                let query = Query::parse(text).unwrap();
                query.give_up_at(deadline);
                assert_eq!(query.matches(&record), is_in_time, "{text}");
                assert_eq!(query.places(&record).count() > 0, is_in_time, "{text}");
            }
        }
    }
}
