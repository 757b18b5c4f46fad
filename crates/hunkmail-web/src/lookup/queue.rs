//! The open series that an address asks for. Its parameters are the flags of `hunkmail queue`.

use hunkmail_engine::{Search, Sort};
use hunkmail_review::{Actor, Queue, QueueRequest, queue};
use hunkmail_view::HitOrder;

use crate::counting::terms::Narrowing;
use crate::failure::Failure;
use crate::links::frame::Frame;
use crate::links::site_url::SiteUrl;
use crate::request::SiteRequest;

pub const ACTORS: [Actor; 3] = [Actor::Maintainer, Actor::Reviewers, Actor::Author];
pub const DEFAULT_ROWS: usize = 50;
pub const MAX_ROWS: usize = 1000;

/// Which rows are wanted.
#[derive(Clone, Copy)]
pub struct QueueFilter<'a> {
    pub q: &'a str,
    pub actor: Option<Actor>,
    pub repository: Option<&'a str>,
    pub is_oldest_first: bool,
    pub limit: usize,
}

impl<'a> QueueFilter<'a> {
    pub fn asked(request: &SiteRequest<'a>) -> Result<QueueFilter<'a>, Failure> {
        let parameters = request.parameters;
        let mut actor = None;
        if let Some(name) = parameters.get("for") {
            actor = ACTORS.into_iter().find(|actor| actor.name() == name);
            if actor.is_none() {
                return Err(Failure::bad_value(
                    "for",
                    name,
                    "maintainer, reviewers or author",
                ));
            }
        }
        Ok(QueueFilter {
            q: &request.frame.q,
            actor,
            repository: parameters.get("repository"),
            is_oldest_first: match parameters.text("sort") {
                "" | "newest" => false,
                "oldest" => true,
                other => return Err(Failure::bad_value("sort", other, "newest or oldest")),
            },
            limit: match parameters.number("limit")? {
                None => DEFAULT_ROWS,
                Some(0) => MAX_ROWS,
                Some(limit) => limit.min(MAX_ROWS),
            },
        })
    }

    /// The route with these filters, but without the limit.
    pub fn address(self, frame: &Frame, route: &str) -> SiteUrl {
        let sort = self.is_oldest_first.then_some(HitOrder::Oldest);
        (frame.address(route))
            .with("q", self.q)
            .with("for", self.actor.map_or("", Actor::name))
            .with("repository", self.repository.unwrap_or_default())
            .with("sort", sort.map_or("", HitOrder::name))
    }

    pub fn rows(self, request: &SiteRequest) -> Result<Queue, Failure> {
        let archive = request.archive;
        let Some(narrowing) = Narrowing::of(self.q, &archive.query(self.q)?) else {
            let message = "put the query's last value in quotes";
            return Err(Failure::Parameter(message.into()));
        };
        let query = archive.query(&narrowing.with("is:open"))?;
        let mut project = None;
        if let Some(name) = self.repository {
            project = archive.in_time(archive.folder.project_paths(name))?;
            if project.is_none() {
                let message = format!("no git repository is named {name}");
                return Err(Failure::NotFound(message));
            }
        }
        let search = Search {
            limit: Some(self.limit),
            sort: if self.is_oldest_first {
                Sort::Oldest
            } else {
                Sort::LatestSent
            },
            ..Search::all(&query)
        };
        let actor = self.actor;
        Ok(queue(
            request.records,
            &QueueRequest {
                search,
                actor,
                project,
            },
        )?)
    }
}
