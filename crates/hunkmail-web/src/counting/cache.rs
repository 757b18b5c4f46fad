//! Remembers counts for one state of the index, so that the next page or another order costs none.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use hunkmail_query::Query;

use super::facets::Facets;
use super::overview::Overview;
use crate::failure::Failure;
use crate::scheduling::timed_archive::TimedArchive;

const MAX_REMEMBERED: usize = 100;

#[derive(Default)]
pub struct CountCache {
    overview: OnceLock<Overview>,
    /// The oldest first.
    searches: Mutex<VecDeque<Remembered>>,
}

struct Remembered {
    text: String,
    /// `since:yesterday` means something else tomorrow.
    meaning: String,
    facets: Arc<Facets>,
}

impl CountCache {
    pub fn overview(&self, archive: &TimedArchive) -> Result<&Overview, Failure> {
        if let Some(overview) = self.overview.get() {
            return Ok(overview);
        }
        let overview = archive.in_time(Overview::count(archive))?;
        // Another request may have been quicker, with the same result.
        Ok(self.overview.get_or_init(|| overview))
    }

    pub fn remembered(&self, text: &str, query: &Query) -> Option<Arc<Facets>> {
        let meaning = query.to_string();
        let searches = self.searches();
        let is_same = |search: &&Remembered| search.text == text && search.meaning == meaning;
        Some(searches.iter().find(is_same)?.facets.clone())
    }

    pub fn facets(&self, archive: &TimedArchive, text: &str) -> Result<Arc<Facets>, Failure> {
        let query = archive.query(text)?;
        if let Some(facets) = self.remembered(text, &query) {
            return Ok(facets);
        }
        let facets = Arc::new(archive.in_time(Facets::count(archive, text, &query))?);
        let mut searches = self.searches();
        if searches.len() == MAX_REMEMBERED {
            searches.pop_front();
        }
        searches.push_back(Remembered {
            text: text.into(),
            meaning: query.to_string(),
            facets: facets.clone(),
        });
        Ok(facets)
    }

    fn searches(&self) -> MutexGuard<'_, VecDeque<Remembered>> {
        self.searches.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
