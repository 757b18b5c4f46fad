//! A request, with all that is needed to answer it.

use axum::response::Response;

use crate::failure::Failure;
use crate::frame::Frame;
use crate::parameters::Parameters;
use crate::site::Snapshot;
use crate::turn::Turn;

pub type Answer = Result<Response, Failure>;

pub struct Visit<'a> {
    /// The name of a record, where the route ends in one.
    pub reference: &'a str,
    pub parameters: &'a Parameters,
    /// The scheme and host under which the visitor knows the site.
    pub origin: &'a str,
    pub frame: &'a Frame,
    pub snapshot: &'a Snapshot,
    pub turn: &'a Turn,
}
