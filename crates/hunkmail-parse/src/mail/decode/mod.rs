//! The encodings that a mailer may put around a text, each undone without changing a byte of the
//! patch inside. What cannot be decoded costs only its own part of the mail.

pub mod colour;
pub mod pgp;
pub mod smime;
pub mod transfer;
pub mod unpack;
pub mod uuencode;
pub mod words;
