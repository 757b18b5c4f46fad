//! Bounds on one input, set far above real use so that no mail can exhaust memory or stack.

/// Lines in one part of a mail. Each costs memory even when it is empty.
pub const MAX_LINES: usize = 8_000_000;
/// Changed files, or MIME parts, in one mail.
pub const MAX_ITEMS: usize = 200_000;
/// The header block of one mail or part.
pub const MAX_HEADER_BYTES: usize = 1 << 20;
/// Multiparts and mails inside each other.
pub const MAX_MIME_DEPTH: usize = 32;
/// Commits in one mail.
pub const MAX_COMMITS: usize = 10_000;
/// The bytes that the attachments of any mail may unpack to. A real disk image in a bug report of
/// 240 KB unpacks to hundreds of megabytes.
pub const BASE_UNPACKED_BYTES: usize = 16 << 20;
/// What each byte of the mail adds to that. Source code packs to about a tenth at best.
pub const UNPACKED_PER_BYTE: usize = 16;
/// The bytes that any mail may take for its lines, files, parts and commits.
pub const BASE_ALLOWANCE: usize = 64 << 20;
/// What each byte of the mail adds to that.
pub const ALLOWANCE_PER_BYTE: usize = 8;
