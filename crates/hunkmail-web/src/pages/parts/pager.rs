//! Says which part of a long list a page has, and leads to the parts beside it.

use std::ops::Range;

use super::words::number;
use crate::failure::Failure;
use crate::links::site_url::SiteUrl;

pub struct Pager {
    /// `41 to 60 of 335`; empty if the page has it all.
    pub position: String,
    pub earlier: Option<String>,
    pub later: Option<String>,
}

/// The part of a list that a page has.
pub struct Window {
    pub shown: Range<usize>,
    pub page_size: usize,
    /// `None` if there are more, which were not counted.
    pub total: Option<usize>,
}

impl Window {
    /// Of a list whose length is known.
    pub fn at(offset: usize, page_size: usize, total: usize) -> Result<Window, Failure> {
        if offset > 0 && offset >= total {
            return Err(Failure::NotFound(format!(
                "the address has offset={offset}, but the list ends after {total}"
            )));
        }
        Ok(Window {
            shown: offset..total.min(offset + page_size),
            page_size,
            total: Some(total),
        })
    }

    /// `address` has no offset.
    pub fn pager(&self, address: SiteUrl) -> Pager {
        let Range { start, end } = self.shown;
        let page_at = |offset| address.clone().with_number("offset", offset).finish();
        let earlier = (start > 0).then(|| page_at(start.saturating_sub(self.page_size)));
        let later = (self.total.is_none_or(|total| end < total)).then(|| page_at(end));
        let mut position = String::new();
        if earlier.is_some() || later.is_some() {
            position = format!("{} to {}", number(start + 1), number(end));
            if let Some(total) = self.total {
                position += &format!(" of {}", number(total));
            }
        }
        Pager {
            position,
            earlier,
            later,
        }
    }
}
