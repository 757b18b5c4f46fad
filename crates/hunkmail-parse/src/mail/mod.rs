//! The form of a mail or saved page, whatever its text means: headers, MIME parts, HTML, footers
//! and mails inside mails.

pub mod budget;
pub mod embedded;
pub mod envelope;
pub mod footer;
pub mod headers;
pub mod html;
pub mod mime;
pub mod page;
mod transfer;
