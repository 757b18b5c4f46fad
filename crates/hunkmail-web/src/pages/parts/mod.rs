//! The pieces that pages are made of. Their markup is in `templates/parts.html`.

pub mod chart;
pub mod diff;
pub mod hit;
pub mod links;
pub mod markup;
pub mod pager;
pub mod prose;
pub mod words;
