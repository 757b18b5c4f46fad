//! A request, with all that is needed to answer it.

use axum::response::Response;
use hunkmail_engine::Records;

use crate::failure::Failure;
use crate::links::frame::Frame;
use crate::links::parameters::Parameters;
use crate::scheduling::timed_archive::TimedArchive;
use crate::site::CachedIndex;

pub type HandlerResult = Result<Response, Failure>;
pub type Handler = fn(&SiteRequest) -> HandlerResult;

/// As an extension of a response: a costly part of the page, which follows the response's body as
/// soon as it is worked out. The visitor reads the rest meanwhile.
#[derive(Clone)]
pub struct LatePart {
    pub answer: Handler,
    /// Stands in for it if that fails, since the status is sent by then.
    pub substitute: String,
    /// The markup after it.
    pub end: String,
}

pub struct SiteRequest<'a> {
    /// The name of a record, where the route ends in one.
    pub reference: &'a str,
    pub parameters: &'a Parameters,
    /// The scheme and host under which the visitor knows the site.
    pub origin: &'a str,
    pub frame: &'a Frame,
    pub cached: &'a CachedIndex,
    pub archive: &'a TimedArchive,
    /// Those of `archive`, which give up at its deadline too.
    pub records: &'a Records,
}
