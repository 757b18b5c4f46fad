//! The form of a mail, whatever its text means: headers, MIME parts, HTML, footers
//! and mails inside mails.

pub mod colour;
pub mod dmarc;
pub mod embedded;
mod entity;
pub mod envelope;
pub mod footer;
pub mod headers;
pub mod html;
pub mod joined;
pub mod mime;
pub mod part;
mod pgp;
pub mod restore;
pub mod scrubbed;
mod smime;
pub mod transfer;
mod unpack;
mod uuencode;
pub mod words;
pub mod wrapper;
