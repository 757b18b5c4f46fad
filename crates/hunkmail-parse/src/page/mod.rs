//! Saved web pages, as HTML or as text: everything that is undone before a dialect sees one.
//!
//! [`frame`] takes the archiver's heading and menus off each mail, and [`mend`] gives the text back
//! the layout that a browser or a text extractor took from it. No dialect knows of either.
//! What lynx or w3m printed goes through [`dump`] first.

pub mod article;
mod attachments;
mod bounds;
pub mod cut;
pub mod dump;
pub mod frame;
mod hidden;
mod link_marks;
pub mod mend;
mod menu;
mod pattern;
pub mod site;
