//! From a template to an answer.

use askama::Template;
use axum::response::{Html, IntoResponse};
use hunkmail_view::escape_controls_in_markup;

use crate::failure::Failure;
use crate::request::HandlerResult;

/// Templates escape all text, and this spells out the control characters that escaping lets
/// through.
pub fn render(page: &impl Template) -> Result<String, Failure> {
    let markup = page.render().map_err(Failure::internal)?;
    Ok(escape_controls_in_markup(markup))
}

pub fn html(page: &impl Template) -> HandlerResult {
    Ok(Html(render(page)?).into_response())
}
