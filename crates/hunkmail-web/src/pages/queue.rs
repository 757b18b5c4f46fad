//! The open series, and who must act on each.

use askama::Template;
use chrono::Utc;
use hunkmail_parse::Record;
use hunkmail_review::{Actor, Queue, QueueRow};
use hunkmail_view::{ChangeSize, label};

use super::parts::markup::html;
use super::parts::words;
use crate::links::frame::Frame;
use crate::lookup::queue::{ACTORS, MAX_ROWS, QueueFilter};
use crate::request::{HandlerResult, SiteRequest};

#[derive(Template)]
#[template(path = "queue.html")]
struct QueuePage<'a> {
    frame: &'a Frame,
    filter: QueueFilter<'a>,
    /// The names of the archive's git repositories.
    repositories: Vec<String>,
    queue: Queue,
    /// In seconds since 1970.
    now: i64,
}

/// One position of a switch.
struct Choice {
    name: &'static str,
    href: String,
    is_on: bool,
}

pub fn page(request: &SiteRequest) -> HandlerResult {
    let filter = QueueFilter::asked(request)?;
    let repositories = request.archive.folder.repositories()?;
    html(&QueuePage {
        frame: &request.frame.without_query(),
        filter,
        repositories: repositories.iter().map(|own| own.name()).collect(),
        queue: filter.rows(request)?,
        now: Utc::now().timestamp(),
    })
}

impl QueuePage<'_> {
    fn choice(&self, name: &'static str, filter: QueueFilter) -> Choice {
        let own = self.filter;
        Choice {
            name,
            href: filter.address(self.frame, "/queue").finish(),
            is_on: (filter.actor, filter.is_oldest_first) == (own.actor, own.is_oldest_first),
        }
    }

    fn actors(&self) -> Vec<Choice> {
        let mut choices = Vec::new();
        for actor in [None].into_iter().chain(ACTORS.map(Some)) {
            let name = actor.map_or("anyone", Actor::name);
            choices.push(self.choice(
                name,
                QueueFilter {
                    actor,
                    ..self.filter
                },
            ));
        }
        choices
    }

    fn orders(&self) -> [Choice; 2] {
        [("newest", false), ("oldest", true)].map(|(name, is_oldest_first)| {
            self.choice(
                name,
                QueueFilter {
                    is_oldest_first,
                    ..self.filter
                },
            )
        })
    }

    fn feed(&self) -> String {
        let newest = QueueFilter {
            is_oldest_first: false,
            ..self.filter
        };
        newest.address(self.frame, "/queue/feed").finish()
    }

    /// A longer page, at the last row of this one.
    fn more(&self) -> Option<String> {
        let last = self.queue.rows.last()?;
        if self.filter.limit == MAX_ROWS {
            return None;
        }
        let address = self.filter.address(self.frame, "/queue");
        let address = address.with_number("limit", MAX_ROWS.min(3 * self.filter.limit));
        Some(format!("{}#s{}", address.finish(), last.opening.id))
    }

    /// A lone patch is read on its own page, with its comments.
    fn link(&self, row: &QueueRow) -> String {
        match &row.open[..] {
            [patch] if row.posting.parts.len() == 1 => self.frame.record(patch),
            _ => self.frame.series(&row.opening, &row.posting),
        }
    }

    fn age(&self, mail: &Record) -> String {
        match mail.sent {
            Some(sent) => label::age(self.now - sent.timestamp()),
            None => "?".into(),
        }
    }

    fn size(&self, row: &QueueRow) -> ChangeSize {
        ChangeSize::of(row.open.iter().flat_map(|patch| &patch.files))
    }
}
