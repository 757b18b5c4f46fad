//! Counts and sums over the hits of an exact plan, from aggregations.

use std::time::Instant;

use hunkmail_engine::RecordCounts;
use hunkmail_engine::{Count, Handle, Search, Totals, TotalsRequest};
use hunkmail_facts::people::Spelling;
use hunkmail_query::plan::{NameKind, NameTest};
use serde_json::{Value, json};

use super::buckets::{Bucket, CompositeAggregation};
use super::filter::passing_keywords;
use super::pages::{LARGEST_PAGE, Pages};
use super::view::IndexView;
use crate::error::{Result, damaged};
use crate::stored::mapping::{
    ADDED, CENSUS, DAY, FILE, FILE_ADDED, FILE_OLD_PATH, FILE_PATH, FILE_REMOVED, RECORD, REMOVED,
    REPEATED, all_of, any_of, id_in, not, of_type, with_any,
};
use crate::stored::names::{NameField, people_named, person_named};

const AUTHOR: NameField = NameField::Of(NameKind::Author);
const LIST: NameField = NameField::Of(NameKind::List);
const PATH: NameField = NameField::Of(NameKind::Path);
/// OpenSearch sums in doubles, which skip whole numbers from here on.
const INEXACT_FROM: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;

pub fn count(view: &IndexView, filter: &Value, deadline: Option<Instant>) -> Result<usize> {
    let body = json!({"query": filter, "size": 0, "track_total_hits": true});
    view.search(body, deadline)?.count()
}

pub fn authors(view: &IndexView) -> Result<Vec<Spelling>> {
    let mut spellings = Vec::new();
    CompositeAggregation::new(&of_type(RECORD), AUTHOR.name(), None).for_each(view, |bucket| {
        spellings.push(Spelling {
            person: person_named(&bucket.name(view, AUTHOR)?.unwrap_or_default())?,
            records: bucket.count,
        });
        Ok(())
    })?;
    Ok(spellings)
}

pub fn record_counts(view: &IndexView) -> Result<RecordCounts> {
    let mut census = RecordCounts::default();
    CompositeAggregation::new(&of_type(RECORD), CENSUS, None).for_each(view, |bucket| {
        let of_one = serde_json::from_str(bucket.key.as_str().unwrap_or_default());
        census.include(&of_one.map_err(damaged)?, bucket.count);
        Ok(())
    })?;
    Ok(census)
}

/// `None` if a sum is too large to be exact.
pub fn totals(
    view: &IndexView,
    hits: Value,
    search: &Search,
    request: TotalsRequest,
    deadline: Option<Instant>,
) -> Result<Option<Totals>> {
    let is_repeated = json!({"term": {REPEATED: true}});
    let summed = all_of(&[hits.clone(), not(&is_repeated)]);
    let mut sums = AggregatedSums {
        view,
        request,
        deadline,
        totals: Totals::default(),
        is_exact: true,
    };
    sums.totals.summed = count(view, &summed, deadline)?;
    let mut pages = Pages::by_id(view, all_of(&[hits, is_repeated]), &[], LARGEST_PAGE);
    pages.deadline = deadline;
    while let Some(page) = pages.next()? {
        for hit in page {
            let id = id_in(hit.sort.last())?;
            sums.totals.repeated.push(Handle(id.0));
        }
    }

    // Lines count in the files that a path term picks, or in all if it picks none of a record's.
    let tests = NameTest::picking_files(search.query);
    let paths = passing_keywords(view, &tests, &summed, deadline)?;
    let has_picked = with_any(PATH.name(), &paths);
    sums.add(&all_of(&[summed.clone(), not(&has_picked)]), None)?;
    if !paths.is_empty() {
        let is_picked = any_of(&[with_any(FILE_PATH, &paths), with_any(FILE_OLD_PATH, &paths)]);
        sums.add(&all_of(&[summed, has_picked]), Some(&is_picked))?;
    }
    Ok(sums.is_exact.then_some(sums.totals))
}

struct AggregatedSums<'a> {
    view: &'a IndexView,
    request: TotalsRequest,
    deadline: Option<Instant>,
    totals: Totals,
    is_exact: bool,
}

impl AggregatedSums<'_> {
    /// Without `picked`, all files count.
    fn add(&mut self, records: &Value, picked: Option<&Value>) -> Result<()> {
        let (view, deadline) = (self.view, self.deadline);
        let lines_in_files = lines_of(FILE_ADDED, FILE_REMOVED);
        let lines = match picked {
            None => lines_of(ADDED, REMOVED),
            Some(picked) => json!({"files": {
                "nested": {"path": FILE},
                "aggs": {"picked": {"filter": picked, "aggs": lines_in_files}},
            }}),
        };
        let by = |field| CompositeAggregation {
            within: lines.clone(),
            ..CompositeAggregation::new(records, field, deadline)
        };
        if self.request.by_author {
            for (bucket, count) in self.counts(&by(AUTHOR.name()))? {
                let author = person_named(&bucket.name(view, AUTHOR)?.unwrap_or_default())?;
                self.totals.by_author.push((author, count));
            }
        }
        if self.request.by_reviewers {
            for (bucket, count) in self.counts(&by(NameField::ReviewerSet.name()))? {
                if let Some(set) = bucket.name(view, NameField::ReviewerSet)? {
                    self.totals.by_reviewers.push((people_named(&set)?, count));
                }
            }
        }
        if self.request.by_day {
            for (bucket, count) in self.counts(&by(DAY))? {
                self.totals.by_day.push((bucket.key.as_i64(), count));
            }
        }
        if self.request.by_list {
            for (bucket, count) in self.counts(&by(LIST.name()))? {
                self.totals.by_list.push((bucket.name(view, LIST)?, count));
            }
        }
        if self.request.by_path {
            let every_file = all_of(&[]);
            let by_path = CompositeAggregation {
                files: Some(picked.unwrap_or(&every_file)),
                within: lines_in_files,
                ..by(FILE_PATH)
            };
            for (bucket, count) in self.counts(&by_path)? {
                let path = bucket.name(view, PATH)?.unwrap_or_default();
                self.totals.by_path.push((path, count));
            }
        }
        Ok(())
    }

    fn counts(&mut self, grouping: &CompositeAggregation) -> Result<Vec<(Bucket, Count)>> {
        let mut counts = Vec::new();
        grouping.for_each(self.view, |mut bucket| {
            let within = bucket.aggregations.take();
            let lines = within.pointer("/files/picked").unwrap_or(&within);
            let count = Count {
                records: bucket.count,
                added: self.sum(&lines[ADDED])?,
                removed: self.sum(&lines[REMOVED])?,
            };
            counts.push((bucket, count));
            Ok(())
        })?;
        Ok(counts)
    }

    fn sum(&mut self, aggregation: &Value) -> Result<u64> {
        let sum = aggregation["value"].as_f64();
        let sum = sum.ok_or_else(|| damaged("a bucket has no sum"))?;
        self.is_exact &= sum < INEXACT_FROM;
        Ok(sum as u64)
    }
}

fn lines_of(added: &str, removed: &str) -> Value {
    json!({ADDED: {"sum": {"field": added}}, REMOVED: {"sum": {"field": removed}}})
}
