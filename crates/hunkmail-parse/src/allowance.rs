//! The memory that one mail may take while it is read: a fixed base, and a multiple of its size.
//!
//! A few bytes of mail can ask for far more memory. An empty line costs 32 bytes, a listed file
//! some 400 and a copy of its folder's name, and each commit of a push a copy of the headers.
//! Whatever makes one of those charges for it here.
//!
//! Dialects and diff readers cannot fail, so once the allowance is spent they only stop early. It
//! then stays spent, and the driver refuses the mail: a reading that was cut short is never
//! returned. The account is the thread's, since one thread reads a mail from start to end.

use std::cell::Cell;

use crate::error::Error;
use crate::limits::{ALLOWANCE_PER_BYTE, BASE_ALLOWANCE};

thread_local! {
    /// `None` once more was charged than there was.
    static BYTES_LEFT: Cell<Option<usize>> = const { Cell::new(Some(usize::MAX)) };
}

/// Opens the account of the next mail.
pub fn open(mail_bytes: usize) {
    BYTES_LEFT.set(Some(BASE_ALLOWANCE));
    grant_for(mail_bytes);
}

/// Adds what so many more bytes of mail, such as an unpacked attachment, may take.
pub fn grant_for(mail_bytes: usize) {
    if let Some(left) = BYTES_LEFT.get() {
        let granted = mail_bytes.saturating_mul(ALLOWANCE_PER_BYTE);
        BYTES_LEFT.set(Some(left.saturating_add(granted)));
    }
}

pub fn charge(bytes: usize) {
    if let Some(left) = BYTES_LEFT.get() {
        BYTES_LEFT.set(left.checked_sub(bytes));
    }
}

pub fn is_spent() -> bool {
    BYTES_LEFT.get().is_none()
}

pub fn check() -> Result<(), Error> {
    if is_spent() {
        return Err(Error::Limit {
            limit: BASE_ALLOWANCE >> 20,
            what: "MiB, and 8 times the mail's size, for its lines, files, parts and commits",
        });
    }
    Ok(())
}

/// The items, until the allowance is spent.
pub fn while_left<T>(items: impl IntoIterator<Item = T>) -> impl Iterator<Item = T> {
    items.into_iter().take_while(|_| !is_spent())
}

/// One of the many copies of a text that the mail has only once.
pub fn copy(text: &str) -> String {
    charge(text.len());
    if is_spent() {
        return String::new();
    }
    text.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_stays_spent_until_the_next_mail() {
        open(1);
        charge(BASE_ALLOWANCE + ALLOWANCE_PER_BYTE);
        assert!(check().is_ok());
        charge(1);
        grant_for(1000);
        let refusal = check().unwrap_err().to_string();
        assert!(refusal.contains(&format!("64 MiB, and {ALLOWANCE_PER_BYTE} times")));
        assert_eq!(while_left(0..5).count(), 0);
        open(0);
        assert_eq!(while_left(0..5).count(), 5);
    }
}
